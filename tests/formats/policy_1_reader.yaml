# Format 1's keys for a reader and for languages. It is never edited.
reader:
  model: openai:scripted
  base_url: http://127.0.0.1:8000/v1
  temperature: 0
  max_tokens: 500
  request_timeout: 10
language: es
sentences:
  es: {yes: claro, which_choice: "¿Qué {name} quiere?"}
names:
  es: {parcel: paquete}
entities:
  parcel: {question: ¿Qué paquete?}
tools:
  redirect:
    description: Send a parcel to another address.
    args: {parcel_id: {entity: parcel}}

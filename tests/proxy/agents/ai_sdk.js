// Two turns of a chat on the Vercel AI SDK, which keeps its whole history. It prints all it got.
import { anthropic } from "@ai-sdk/anthropic";
import { openai } from "@ai-sdk/openai";
import { generateText, stepCountIs, streamText } from "ai";
import { tools } from "./gym.js";

const [api, mode, ...turns] = process.argv.slice(1);
const maker = { chat: openai.chat, responses: openai, messages: anthropic }[api];
const providerOptions = { anthropic: { cacheControl: { type: "ephemeral" } } };
const [messages, texts, calls] = [[], [], []];
for (const content of turns) {
  messages.push({ role: "user", content: [{ type: "text", text: content, providerOptions }] });
  const keys = { model: maker("scripted"), tools, messages, stopWhen: stepCountIs(6) };
  const result = await (mode === "stream" ? streamText : generateText)({ ...keys, maxRetries: 0 });
  texts.push(await result.text);
  calls.push(...(await result.steps).flatMap((step) => step.toolCalls));
  messages.push(...(await result.response).messages);
}
console.log(JSON.stringify({ texts, calls: calls.map((each) => [each.toolName, each.input]) }));

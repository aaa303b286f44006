// An agent on the Vercel AI SDK that knows nothing of askfirst. Its client reads OPENAI_BASE_URL.
// Measure it on the local model, with no key: make demo-node
import { json } from "node:stream/consumers";
import { openai } from "@ai-sdk/openai";
import { generateText, stepCountIs } from "ai";
import { system, tools } from "./gym.js";

const { messages } = await json(process.stdin);
const model = openai(process.env.MODEL ?? "gpt-4o");
const { text } = await generateText({ model, system, tools, messages, stopWhen: stepCountIs(6) });
console.log(text);

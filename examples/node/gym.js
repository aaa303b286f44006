// A made-up gym. Two of its members share a name.
import { tool } from "ai";
import { z } from "zod";

const members = [
  { id: "M1", name: "Ana Costa", email: "ana@example.com" },
  { id: "M2", name: "Ana Costa", email: "costa@example.org" },
  { id: "M3", name: "Ben Okafor", email: "ben@example.com" },
];
// A small model follows the last sentence that it read, and else repeats the call.
const done = "Call no function. Tell the user.";

export const system =
  "You work at a gym's desk. Book classes with book_class. " +
  "To pause a membership, call find_member, and then pause_membership.";

export const tools = {
  book_class: tool({
    description: "Book a class.",
    inputSchema: z.object({ kind: z.enum(["yoga", "spin"]), time: z.enum(["morning", "evening"]) }),
    execute: ({ kind, time }) => ({ booked: `${time} ${kind}`, next: done }),
  }),
  find_member: tool({
    description: "Find a member by full name or by email.",
    inputSchema: z.object({ name_or_email: z.string() }),
    execute: ({ name_or_email }) => ({
      matches: members.filter(({ name, email }) => [name, email].includes(name_or_email)),
      next: "Call pause_membership with the id.",
    }),
  }),
  pause_membership: tool({
    description: "Pause a membership.",
    inputSchema: z.object({ id: z.string() }),
    execute: ({ id }) => ({ paused: id, next: done }),
  }),
};

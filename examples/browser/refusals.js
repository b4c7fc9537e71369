// The service's refusal of a table, in words for someone who never sees a request.

import { call } from "./service.js";

// The service's advice names keys and operations. This is what to do on the page instead.
const ADVICE = [
  [/, or use "fit", which takes gaps\.$/, "."],
  [/ For a larger table, use "fit" or "compare"\.$/, " Paste fewer rows."],
  [/ Put it in "ignore", or set "splits" to "multiway"\.$/, " Split it many ways instead."],
  [/ Put it in "ignore"\.$/, " Paste the table without it."],
  [/ Pick some with "features"\.$/, " Paste fewer columns."],
  [/ Set "positive" to one of them, [^"]*$/, " Predict another column."],
  [/ (Set "trace" to "compact", or give|Give) a smaller "maxDepth".*$/, " Lower the depth."],
];

/** What `work` makes of its calls; or, if one is refused, the `obstacle`. */
export async function attempt(work) {
  try {
    return await work((request) => call(request, { showsRefusal: true }));
  } catch (error) {
    if (!error.code) throw error;
    return { obstacle: ADVICE.reduce((text, pair) => text.replace(...pair), error.message) };
  }
}

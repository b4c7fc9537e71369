// An answer as the text that `answer_text.py` reads.

const BASE_32 = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567";
const ADLER = 65521;

function base32(text) {
  const bits = Array.from(new TextEncoder().encode(text), (byte) => byte.toString(2).padStart(8, "0"));
  const fives = bits.join("").match(/.{1,5}/g);
  return fives.map((five) => BASE_32[parseInt(five.padEnd(5, "0"), 2)]).join("");
}

function adler32(letters) {
  let [low, high] = [1, 0];
  for (const letter of letters) {
    low = (low + letter.charCodeAt(0)) % ADLER;
    high = (high + low) % ADLER;
  }
  return (high * 65536 + low).toString(16).padStart(8, "0");
}

function answerText(answer, changed) {
  const { student, assignment } = sheet;
  const letters = base32(JSON.stringify({ student, assignment, changed, answer }));
  return [
    `Answer of ${student} to ${assignment}. Hand in all of this text, unchanged.`,
    `${sheet.heading} check ${adler32(letters)}`,
    ...letters.match(/.{1,60}/g).map((line) => line.match(/.{1,20}/g).join(" ")),
    "END OF ANSWER\n",
  ].join("\n");
}

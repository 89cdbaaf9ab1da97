// Format 1: each record is a line of its own, `<CRC-32 in 8 hex digits> <message>`, between two newlines. Messages are
// JSON and so hold no newline. Damage to one record, even to its framing, therefore cannot hide another.
import { crc32 } from 'node:zlib';

export const SPOOL_FORMAT = 1;

const NEWLINE = 0x0a;
const HEAD_BYTES = 9;

function headOf(message: string | Buffer): string {
  return `${crc32(message).toString(16).padStart(8, '0')} `;
}

export function encodeRecords(messages: readonly string[]): Buffer {
  return Buffer.from(messages.map((message) => `\n${headOf(message)}${message}\n`).join(''));
}

export interface Records {
  messages: string[];
  /** Lines that fail their checksum. A torn last line is not counted: its write was never acknowledged. */
  damaged: number;
}

export function decodeRecords(bytes: Buffer): Records {
  const records: Records = { messages: [], damaged: 0 };
  for (let start = 0; start < bytes.length; ) {
    const newline = bytes.indexOf(NEWLINE, start);
    const end = newline === -1 ? bytes.length : newline;
    const message = bytes.subarray(start + HEAD_BYTES, end);
    if (message.length > 0 && bytes.toString('latin1', start, start + HEAD_BYTES) === headOf(message)) {
      records.messages.push(message.toString());
    } else if (end > start && newline !== -1) {
      records.damaged += 1;
    }
    start = end + 1;
  }
  return records;
}

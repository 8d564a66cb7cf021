// Reads the tables that tools/pyre/report/packed_run.h writes. Each field becomes a typed array, since a
// million objects would be slow to make and to keep.
import { range } from "../ui/numbers";

type FieldType = "number" | "text" | "numbers" | "times";

export interface PackedTable {
  rows: number;
  fields: [name: string, type: FieldType][];
  bytes: string;
}

class Reader {
  at = 0;

  constructor(private readonly bytes: Uint8Array) {}

  next() {
    let byte = this.bytes[this.at++];
    let value = byte & 127;
    for (let scale = 128; byte > 127; scale *= 128) {
      byte = this.bytes[this.at++];
      value += (byte & 127) * scale;
    }
    return value;
  }
}

function decodeBase64(text: string) {
  const letters = atob(text);
  const bytes = new Uint8Array(letters.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = letters.charCodeAt(index);
  return bytes;
}

export class Events<Row> {
  readonly length: number;
  private readonly fields: PackedTable["fields"];
  private readonly reader: Reader;
  /** A number, or NaN if absent; a place among the strings; or where a list begins among the bytes. */
  private readonly columns: (Float64Array | Uint32Array)[];

  constructor(
    { rows, fields, bytes }: PackedTable,
    readonly strings: string[],
  ) {
    this.length = rows;
    this.fields = fields;
    const reader = (this.reader = new Reader(decodeBase64(bytes)));
    const columns = (this.columns = fields.map(([, type]) =>
      type === "number" ? new Float64Array(rows) : new Uint32Array(rows),
    ));
    const types = fields.map(([, type]) => ["number", "text", "numbers", "times"].indexOf(type));
    const previous = new Float64Array(fields.length);
    for (let row = 0; row < rows; row++) {
      for (let field = 0; field < types.length; field++) {
        const begin = reader.at;
        const code = reader.next();
        const type = types[field];
        if (type === 0) {
          if (code > 0) previous[field] += code % 2 ? (code - 1) / 2 : -code / 2;
          columns[field][row] = code > 0 ? previous[field] : NaN;
        } else {
          columns[field][row] = type === 1 ? code : begin;
          for (let left = (type - 1) * (code - 1); left > 0; left--) reader.next();
        }
      }
    }
  }

  column(name: keyof Row) {
    return this.columns[this.fields.findIndex(([field]) => field === name)];
  }

  row(index: number) {
    return Object.fromEntries(
      this.fields.map(([name, type], field) => [name, this.value(type, this.columns[field][index])]),
    ) as Row;
  }

  rows() {
    return range(this.length).map((index) => this.row(index));
  }

  private value(type: FieldType, stored: number) {
    if (type === "number") return Number.isNaN(stored) ? undefined : stored;
    if (type === "text") return this.strings[stored];
    const { reader } = this;
    reader.at = stored;
    const places = range(Math.max(0, reader.next() - 1));
    if (type === "numbers") return places.map(() => reader.next());
    return places.map(() => {
      const name = this.strings[reader.next()];
      const time = reader.next();
      return [name, time > 0 ? time - 1 : undefined];
    });
  }
}

// Pictures are nearly all blank, and sending them whole costs more than drawing them. So an answer holds the number
// of rows, the table of facts, a bit for every eight bytes of the pictures, and only those eights that are not blank.
const BYTES_A_FLAG_WORD = 32 * 8;

export class Packer {
  /** `unpacked` is for the table and then the pictures. All sizes are in bytes. */
  constructor(rows, tableSize, picturesSize, blank) {
    this.tableWords = tableSize / 4;
    this.flagWords = Math.ceil(picturesSize / BYTES_A_FLAG_WORD);
    this.unpacked = new Uint8Array(tableSize + this.flagWords * BYTES_A_FLAG_WORD).fill(blank);
    this.source = new Int32Array(this.unpacked.buffer);
    this.packed = new Int32Array(1 + this.source.length + this.flagWords);
    this.packed[0] = rows;
    this.blankWord = (blank * 0x01010101) | 0;
  }

  pack() {
    const { source, packed, tableWords, flagWords, blankWord } = this;
    packed.set(source.subarray(0, tableWords), 1);
    let from = tableWords;
    let to = 1 + tableWords + flagWords;
    for (let word = 0; word < flagWords; word++) {
      let flags = 0;
      for (let bit = 0; bit < 32; bit++, from += 2) {
        const low = source[from];
        const high = source[from + 1];
        if (((low ^ blankWord) | (high ^ blankWord)) === 0) continue;
        flags |= 1 << bit;
        packed[to++] = low;
        packed[to++] = high;
      }
      packed[1 + tableWords + word] = flags;
    }
    return new Uint8Array(packed.buffer, 0, 4 * to);
  }
}

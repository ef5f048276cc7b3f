// Seeded random streams. Each course has one for each purpose, so that none disturbs another.
const STREAMS = { obstacles: 1, timing: 2, scenery: 3, actions: 4, speed: 5 };

export function mix(bits) {
  bits = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
  return bits ^ (bits >>> 16);
}

export class Stream {
  constructor(course, purpose) {
    const high = Math.floor(course / 2 ** 32);
    this.offset = mix(course ^ mix(high * 8 + STREAMS[purpose]));
    this.mask = mix(this.offset + high + 1);
    this.count = 0;
  }

  /** A number in [0, 1). */
  next() {
    const bits = mix(mix((this.offset + this.count++) | 0) ^ this.mask);
    return (bits >>> 0) / 2 ** 32;
  }

  between(low, high) {
    return low + (high - low) * this.next();
  }

  choice(options) {
    return options[Math.floor(this.next() * options.length)];
  }
}

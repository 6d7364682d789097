// The keys and their vectors, unpacked from what page.py wrote. A key is known by its row.

class Space {
  static async unpack(base64) {
    const text = atob(base64), packed = new Uint8Array(text.length);
    for (let at = 0; at < text.length; at++) packed[at] = text.charCodeAt(at);
    const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
    return new Space(new Uint8Array(await new Response(stream).arrayBuffer()));
  }

  constructor(bytes) {
    let at = bytes.indexOf(10) + 1;
    Object.assign(this, JSON.parse(new TextDecoder().decode(bytes.subarray(0, at))));
    for (const [name, length] of Object.entries(this.lengths)) {
      this[name] = new Int16Array(bytes.buffer.slice(at, (at += 2 * length)));
    }
    this.vectors = new Int8Array(bytes.buffer, at);
    this.size = this.vectors.length / this.keys.length;
    this.rows = [...this.keys.keys()];
    this.xs = this.points.filter((_, at) => at % 2 === 0);
    this.ys = this.points.filter((_, at) => at % 2 === 1);
    this.folded = this.keys.map(Space.fold);
  }

  // Search ignores case and accents, and takes a space for the underscore of a phrase.
  static fold(text) {
    const bare = text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "");
    return bare.replaceAll("_", " ").toLowerCase();
  }

  // The rows whose keys hold the text: equal ones first, then those that start with it.
  search(text) {
    const sought = Space.fold(text.trim() || text), ranked = [[], [], [], []];
    this.folded.forEach((key, row) => {
      const at = key.indexOf(sought), rank = key === sought ? 1 : at ? 3 : 2;
      if (this.keys[row] === text) ranked[0].push(row);
      else if (at >= 0) ranked[rank].push(row);
    });
    return { rows: ranked.flat(), exact: ranked[0][0] ?? ranked[1][0] };
  }

  // [row, cosine] of a key's neighbours, which were found before the vectors were rounded.
  neighboursOf(row) {
    const count = this.neighbours.length / this.keys.length, first = row * count;
    const rows = this.neighbours.subarray(first, first + count);
    return Array.from(rows, (other, at) => [other, this.cosines[first + at] / 32767]);
  }

  // [row, cosine] of the best answers to "a is to b as c is to what?", by 3CosAdd.
  analogy(a, b, c) {
    const unit = (vector) => {
      const length = Math.sqrt(vector.reduce((sum, x) => sum + x * x, 0)) || 1;
      return Float32Array.from(vector, (x) => x / length);
    };
    const { size, vectors } = this;
    const [A, B, C] = [a, b, c].map((row) => unit(vectors.subarray(row * size, (row + 1) * size)));
    const query = unit(B.map((x, at) => x - A[at] + C[at]));
    const scored = this.rows.filter((row) => row !== a && row !== b && row !== c).map((row) => {
      let dot = 0, square = 0;
      for (let at = 0; at < size; at++) {
        const x = vectors[row * size + at];
        dot += x * query[at];
        square += x * x;
      }
      return [row, dot / (Math.sqrt(square) || 1)];
    });
    return scored.sort((one, other) => other[1] - one[1]).slice(0, 10);
  }
}

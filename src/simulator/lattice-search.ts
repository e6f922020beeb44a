/** Cells along the side of a tile. Tiles are made as the search reaches them, so a large map costs nothing by itself. */
const SIDE = 32;
const TILE = SIDE * SIDE;
/** Above 1, the search looks at far fewer cells. Straightening wins most of the length back. */
const GREED = 1.4;
const EAST = [1, 0, -1, 0, 1, 1, -1, -1];
const NORTH = [0, 1, 0, -1, 1, -1, 1, -1];
const DONE = 8;

/** A search over whole-numbered cells, from (0, 0). */
export interface Lattice {
  /** Below 0 a cell is too close to something, and may be entered only from one that is closer still. */
  room(column: number, row: number): number;
  /** What a step into a cell with that room costs, from 1. */
  toll(room: number): number;
  isGoal(column: number, row: number, room: number): boolean;
  readonly goal: readonly [column: number, row: number];
  readonly maxCells: number;
}

export interface Step {
  readonly column: number;
  readonly row: number;
  readonly room: number;
}

/** A binary heap of cell numbers, lowest rank first. */
class Frontier {
  readonly #ranks: number[] = [];
  readonly #cells: number[] = [];

  push(rank: number, cell: number): void {
    let at = this.#cells.length;
    for (; at > 0 && (this.#ranks[(at - 1) >> 1] as number) > rank; at = (at - 1) >> 1) this.#move((at - 1) >> 1, at);
    this.#ranks[at] = rank;
    this.#cells[at] = cell;
  }

  pop(): number | undefined {
    const ranks = this.#ranks;
    const first = this.#cells[0];
    const last = ranks.length - 1;
    let at = 0;
    for (let child = 1; child < last; child = 2 * at + 1) {
      if (child + 1 < last && (ranks[child + 1] as number) < (ranks[child] as number)) child++;
      if ((ranks[child] as number) >= (ranks[last] as number)) break;
      this.#move(child, at);
      at = child;
    }
    if (last > 0) this.#move(last, at);
    ranks.pop();
    this.#cells.pop();
    return first;
  }

  #move(from: number, to: number): void {
    this.#ranks[to] = this.#ranks[from] as number;
    this.#cells[to] = this.#cells[from] as number;
  }
}

interface Tile {
  /** The number of its first cell. */
  readonly first: number;
  readonly column: number;
  readonly row: number;
  readonly rooms: Float32Array;
  readonly costs: Float32Array;
  /** The direction that each cell was entered in, and whether it is done. */
  readonly marks: Uint8Array;
}

/** Weighted A*. `enclosed`: every cell that can be reached was tried. */
export function searchLattice(lattice: Lattice): Step[] | 'enclosed' | 'too far' {
  const byPlace = new Map<number, Tile>();
  const tiles: Tile[] = [];
  function tileAt(column: number, row: number): Tile {
    const key = ((column >> 5) << 15) + (row >> 5);
    let tile = byPlace.get(key);
    if (!tile) {
      const [rooms, costs] = [new Float32Array(TILE).fill(Number.NaN), new Float32Array(TILE).fill(Infinity)];
      tile = {
        first: tiles.length * TILE,
        column: column & -SIDE,
        row: row & -SIDE,
        rooms,
        costs,
        marks: new Uint8Array(TILE),
      };
      byPlace.set(key, tile);
      tiles.push(tile);
    }
    return tile;
  }
  const within = (column: number, row: number): number => (row & (SIDE - 1)) * SIDE + (column & (SIDE - 1));

  function wayTo(end: Step): Step[] {
    const way = [end];
    for (let { column, row } = end; column !== 0 || row !== 0;) {
      const direction = (tileAt(column, row).marks[within(column, row)] as number) % DONE;
      column -= EAST[direction] as number;
      row -= NORTH[direction] as number;
      way.push({ column, row, room: tileAt(column, row).rooms[within(column, row)] as number });
    }
    return way.reverse();
  }

  const frontier = new Frontier();
  tileAt(0, 0).rooms[0] = lattice.room(0, 0);
  tileAt(0, 0).costs[0] = 0;
  for (let cell: number | undefined = 0; cell !== undefined; cell = frontier.pop()) {
    if (tiles.length * TILE > lattice.maxCells) return 'too far';
    const tile = tiles[Math.floor(cell / TILE)] as Tile;
    const at = cell % TILE;
    if ((tile.marks[at] as number) >= DONE) continue;
    (tile.marks[at] as number) += DONE;
    const column = tile.column + (at % SIDE);
    const row = tile.row + (at >> 5);
    const room = tile.rooms[at] as number;
    if (lattice.isGoal(column, row, room)) return wayTo({ column, row, room });
    for (let direction = 0; direction < 8; direction++) {
      const east = column + (EAST[direction] as number);
      const north = row + (NORTH[direction] as number);
      const next = (east & -SIDE) === tile.column && (north & -SIDE) === tile.row ? tile : tileAt(east, north);
      const to = within(east, north);
      if ((next.marks[to] as number) >= DONE) continue;
      if (Number.isNaN(next.rooms[to])) next.rooms[to] = lattice.room(east, north);
      const nextRoom = next.rooms[to] as number;
      if (nextRoom < 0 && nextRoom <= room) continue;
      const cost = Math.fround((tile.costs[at] as number) + (direction < 4 ? 1 : Math.SQRT2) * lattice.toll(nextRoom));
      if (cost >= (next.costs[to] as number)) continue;
      next.costs[to] = cost;
      next.marks[to] = direction;
      frontier.push(
        cost + GREED * Math.sqrt((lattice.goal[0] - east) ** 2 + (lattice.goal[1] - north) ** 2),
        next.first + to,
      );
    }
  }
  return 'enclosed';
}

const words: string[] = ["spring", "sale"];
function shout(w: string): string { return w.toUpperCase() + Math.random(); }
function pad(w: string): string { return shout(w) + shout(w + w); }
export const banner = (): string => words.map(pad).join(" ") + pad("é");

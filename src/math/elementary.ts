export function pow(x: number, y: number): number {
  return x ** y;
}
export function remainder(x: number, y: number): number {
  return x % y;
}

/** Neither 0% nor 100% unless it is exactly that. */
export function share(part: number, whole: number): string {
  if (!whole) return "–";
  if (part === 0 || part === whole) return part ? "100%" : "0%";
  return part * 1000 < whole ? "<0.1%" : `${Math.min((100 * part) / whole, 99.9).toFixed(1)}%`;
}

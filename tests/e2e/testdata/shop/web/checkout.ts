export class Checkout {
  constructor(private readonly endpoint: string) {}

  async submit(order: { total: number }): Promise<boolean> {
    const response = await fetch(this.endpoint, { method: "POST", body: JSON.stringify(order) });
    return response.ok;
  }
}

export function formatPrice(cents: number): string {
  return `$${(cents / 100).toFixed(2)}`;
}

// Prices are in cents.
export const currency: string = 'EUR';

export interface Order { coupon?: { percent: number }; items?: number[] }

export function applyCoupon(order: Order, cents: number): number {
  const percent = order.coupon!.percent; // BUG1
  return cents - (cents * percent) / 100;
}

export class Cart {
  constructor(private order: Order) {}

  sumItems(): number {
    return this.order.items!.reduce((a, b) => a + b, 0); // BUG2
  }
}

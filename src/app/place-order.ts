import { identify, type OrderInput } from '../domain/identity.ts';
import { normaliseAddress, normalisePhone } from '../domain/normalise.ts';
import type { OrderStatus } from '../domain/order.ts';
import { Refusal } from '../domain/refusal.ts';
import type { FrontDoor } from './front-door.ts';

/** With the address and the phone as they were typed. */
export interface OrderForm extends Omit<OrderInput, 'address' | 'phone'> {
  address?: string | null;
  phone?: string | null;
  ip: string | null;
  pass?: string | null;
}

export interface Receipt {
  id: string;
  status: OrderStatus;
}

/** An address, phone or pass that cannot be read is left out. The gate knows whether the sale needs it. */
export async function placeOrder(
  { admission, passes, sales }: FrontDoor,
  saleId: string,
  key: string,
  form: OrderForm,
): Promise<Receipt | Refusal> {
  const { buyerId, lines, metadata, ip, pass } = form;
  const address = form.address ? normaliseAddress(form.address) : null;
  let phone: string | null = null;
  if (form.phone) {
    const country = form.phone.startsWith('+') ? null : await sales.phoneCountryOf(saleId);
    if (country instanceof Refusal) return country;
    phone = normalisePhone(form.phone, country);
  }
  const request = identify(saleId, key, { buyerId, lines, metadata, address, phone });
  const status = await admission.admit(saleId, {
    request,
    ip,
    passed: !!pass && passes.isValid(pass, saleId, buyerId),
  });
  return status instanceof Refusal ? status : { id: request.id, status };
}

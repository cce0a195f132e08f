import { decodeNotice, GenericSmpNotice, type Notice } from '@ibkit/mad';
import { expectTypeOf, test } from 'vitest';

const notice = decodeNotice(new Uint8Array(80));

test('the trap number decides the type of the details', () => {
  switch (notice.trapNumber) {
    case 64:
    case 65:
    case 66:
    case 67:
      expectTypeOf(notice.details.gid).toEqualTypeOf<Uint8Array>();
      break;
    case 128:
      expectTypeOf(notice.details.switchLid).toEqualTypeOf<number>();
      expectTypeOf(notice.details).not.toHaveProperty('port');
      break;
    case 129:
    case 130:
    case 131:
      expectTypeOf(notice.details).toExtend<{ lid: number; port: number }>();
      break;
    case 144:
      expectTypeOf(notice.details.otherLocalChanges).toEqualTypeOf<boolean>();
      break;
    case 145:
      expectTypeOf(notice.details.systemImageGuid).toEqualTypeOf<bigint>();
      break;
    case 256:
      expectTypeOf(notice.details.mKey).toEqualTypeOf<bigint>();
      break;
    case 257:
    case 258:
      expectTypeOf(notice.details.key).toEqualTypeOf<number>();
      expectTypeOf(notice.details).not.toHaveProperty('pKey');
      break;
    case 259:
      expectTypeOf(notice.details).toExtend<{ pKey: number; switchLid: number }>();
      expectTypeOf(notice.isGeneric).toEqualTypeOf<true>();
      break;
    default:
      expectTypeOf(notice.trapNumber).toEqualTypeOf<undefined>();
      expectTypeOf(notice.details).toEqualTypeOf<Uint8Array>();
  }
});

test('details cannot be read before the trap number is known', () => {
  // @ts-expect-error: only some traps have it
  notice.details.lid;
  // @ts-expect-error: a trap with no layout has an unknownTrapNumber
  notice.trapNumber === 68;
});

test("isGeneric tells a vendor's notice from the rest", () => {
  if (notice.isGeneric) {
    expectTypeOf(notice.producerType).toEqualTypeOf<number>();
    expectTypeOf(notice).not.toHaveProperty('vendorId');
    if (notice.trapNumber === undefined) expectTypeOf(notice.unknownTrapNumber).toBeNumber();
  } else {
    expectTypeOf(notice).toExtend<{ vendorId: number; deviceId: number; details: Uint8Array }>();
    expectTypeOf(notice).not.toHaveProperty('producerType');
  }
  expectTypeOf<Notice['issuerGid']>().toEqualTypeOf<Uint8Array | undefined>();
});

test("the encoder takes only the trap's own details", () => {
  GenericSmpNotice.encode({ isGeneric: true, trapNumber: 128, details: { switchLid: 3 } });
  // @ts-expect-error: trap 128 names no port
  GenericSmpNotice.encode({ isGeneric: true, trapNumber: 128, details: { port: 3 } });
});

import { CaptureWriter } from '@ibkit/capture';
import { expect, test } from 'vitest';

test.for([
  [{ linktype: 'ethernet' }, /"linktype".*"linkType"/],
  [{ format: 'pcapNG' }, /format is one of pcap, pcapng, erf, not "pcapNG"/],
  [{ precision: 'ns' }, /precision is one of/],
  [{ linkType: 'roce' }, /linkType is one of/],
])('a writer refuses %j', ([options, message]) => {
  expect(() => new CaptureWriter(() => {}, options)).toThrow(message);
});

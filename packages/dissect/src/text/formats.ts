// The messages that drivers and libraries print. A named group becomes the field of that name.
import { CompletionSyndrome } from '@ibkit/prm';
import { STATUS_NAME, STATUS_PHRASE } from './status-words.js';

export interface Format {
  /** What the finding is called. */
  readonly layout: string;
  /** The words that open the message. They are few, so that wrapping seldom parts them. */
  readonly start: RegExp;
  /** Each is looked for from the start on, over wrapped lines. */
  readonly details: readonly RegExp[];
  /** Of numbers other than `status` that have no `0x`. Left out where programs differ. */
  readonly radix?: 10 | 16;
  /** Fields that the wording implies. */
  readonly implies?: Readonly<Record<string, number>>;
  /** Rows of hex may follow. */
  readonly isHeading?: boolean;
  /** It may be only the wrapped end of another message. */
  readonly isVague?: boolean;
  /** Only the kernel prints it. */
  readonly isKernel?: boolean;
}

/** `<name>` stands for a number, in either base. */
function pattern(source: string): RegExp {
  const number = '(?<$1>(?:0x)?[0-9a-f]{1,16})(?![0-9a-fx])';
  return new RegExp(source.replace(/(?<!\(\?)<(\w+)>/g, number), 'di');
}

function format(
  layout: string,
  start: string,
  details: string[],
  options: Omit<Format, 'layout' | 'start' | 'details'> = {},
): Format {
  return { layout, start: pattern(start), details: details.map(pattern), ...options };
}

export const COMPLETION = 'workCompletion';
export const TRAP = 'opensm.trap';

/** The named groups that are not numbers. */
export const TEXT_FIELDS = new Set(['peer', 'operation', 'gid', 'verb', 'words', 'inHex']);

const STATUS = '(?<status>\\d{1,3})\\b';
const WORDS = `(?<words>${STATUS_PHRASE}|${STATUS_NAME})`;
const SYNDROMES = [
  '(?<!vendor )syndrome:? (?=0x)<syndrome>',
  'vendor syndrome:? (?=0x)<vendorSyndrome>',
];
// Only the kernel's own users spell it `vend_err` or `vender_err`, and they print it in hex.
const VENDOR =
  '(?:(?<inHex>vend(?:er)?_err)|vendor[ _]?(?:err(?:or)?|code|syndrome))(?: ?[=:] ?| )<vendorSyndrome>\\b';
const QPN = '\\bqp(?:n|_num)?(?: ?[=:] ?| )(?<qpn>0x[0-9a-f]{1,6})\\b';
const UCX_PEER = ['\\brqpn <remoteQpn>', '\\b[rd]lid[ =](?!0\\b)<remoteLid>'];
const CONTEXT = '(?=completion|status|\\bcqe?\\b|\\bwc\\b|_cq|verbs|rdma)';
/** What sets a status off from the same words in a sentence. */
const LEAD_IN = `(?:[:=("'] ?|(?:status|error|with) )`;
const HEADING = { isHeading: true, radix: 16 } as const;
const QP_OPERATION = { ...HEADING, implies: { syndrome: CompletionSyndrome.localQpOperation } };

function vague(start: string, options: { isKernel?: boolean } = {}): Format {
  const details = [
    VENDOR,
    '\\bsyndrom (?=0x)<vendorSyndrome>',
    '\\(\\d{1,2}/(?=0x)<vendorSyndrome>\\)',
    QPN,
    ...UCX_PEER,
  ];
  return format(COMPLETION, start, details, { ...options, isVague: true });
}

/** Where several match a line, the first wins. */
export const FORMATS: readonly Format[] = [
  // libmlx5 and mlx5_ib
  format('mlx5.errorCqe', 'got completion with error:(?! ?\\w)|dump error cqe', [], HEADING),
  format('mlx5.errorCqe', `\\): WC error: ${STATUS}`, [], HEADING),
  format('mlx5.errorCqe', '(?:Requestor|Responder) error cqe on', SYNDROMES, { radix: 16 }),
  format('mlx5.sendWqe', 'dump wqe at', [], HEADING),
  // mlx5_core's Ethernet driver
  format(
    'mlx5.errorCqe',
    'Error cqe on cqn',
    ['\\bs?qn (?=0x)<qpn>', 'opcode (?=0x)<opcode>', ...SYNDROMES],
    HEADING,
  ),
  format('mlx5.sendWqe', 'WQE DUMP: WQ', ['len: (?<ethernetSize>\\d{1,4})\\b'], {
    isHeading: true,
    radix: 10,
  }),
  // DPDK
  format('mlx5.errorCqe', 'MLX5 Error CQE:', [], HEADING),
  format(
    'mlx5.errorCqe',
    'Unexpected CQE error',
    ['syndrome <syndrome>', '[SR]QN = <qpn>', 'wqe_counter = <wqeCounter>'],
    { isHeading: true, radix: 10 },
  ),
  // libmthca and ib_mthca, then libmlx4 and mlx4_ib, which differ only after the QP number
  format(
    'arbel.errorCqe',
    'local QP operation err \\(QPN <qpn>, WQE @',
    ['WQE @ <wqe>'],
    QP_OPERATION,
  ),
  format(
    'hermon.errorCqe',
    'local QP operation err \\(QPN <qpn>, WQE index',
    ['WQE index <wqeCounter>', 'vendor syndrome <vendorSyndrome>', 'opcode = <lastByte>'],
    QP_OPERATION,
  ),
  // mlx4_en
  format('hermon.errorCqe', 'CQE error - (?:cqn|vendor)', SYNDROMES, HEADING),
  format(
    'hermon.errorCqe',
    'CQE completed in error - ',
    ['(?<!vendor )syndrom: ?<syndrome>', 'vendor syndrom: ?<vendorSyndrome>'],
    { radix: 10 },
  ),
  format('hermon.sendWqe', 'Related WQE - qpn <qpn>', ['wqe size <size>'], HEADING),
  // Solaris and illumos, whose "status" is the syndrome
  format(
    'hermon.errorCqe',
    'CQE ERR: cqe',
    ['QPN <qpn> indx <wqeCounter>', 'status <syndrome>', 'vendor syndrome <vendorSyndrome>'],
    { radix: 16 },
  ),
  // UCX on mlx5
  format(
    'mlx5.errorCqe',
    '\\(synd <syndrome> vend',
    [
      'vend <vendorSyndrome>',
      'hw_synd <hardwareSyndromeType>/<hardwareSyndrome>',
      '\\bQP <qpn> wqe\\[<wqeCounter>\\]',
      '\\]: (?<operation>[A-Z_]{3,24}) [s-][f-][e-]',
      ...UCX_PEER,
    ],
    { radix: 10 },
  ),
  // UCX on verbs
  format(COMPLETION, '(?:send|receive) completion(?:\\[\\d+\\])? with error(?::| on qp)', [
    WORDS,
    QPN,
    '(?:vendor_err|syndrome) <vendorSyndrome>',
    ...UCX_PEER,
  ]),
  // NCCL, RCCL and MVAPICH
  format(
    COMPLETION,
    'completion (?:from peer|with error,? (?:code )?\\(?(?:\\d|devIndex|IBV_))',
    [
      `(?:with error,? (?:code )?|status ?= ?)(?:\\(?[A-Z_]{8,32}[()])?${STATUS}`,
      VENDOR,
      'from peer (?!with )(?<peer>[\\w.:%-]{1,80})(?=[<,]| with)',
      'dest rank=(?<peer>\\d{1,9})',
    ],
    { radix: 10 },
  ),
  // Open MPI's openib
  format(
    COMPLETION,
    '(?:to: (?<peer>[\\w.-]{1,64}) error )?polling [LH]P CQ with',
    [`status number ${STATUS}`, WORDS, VENDOR],
    { radix: 10 },
  ),
  // perftest, whose "syndrom" is the vendor's
  format(COMPLETION, `Failed status ${STATUS}[:,]`, ['syndrom <vendorSyndrome>', VENDOR]),
  // The example in the vendor's programming manual, which many programs began as
  format(COMPLETION, 'bad completion with status: (?=0x)<status>', [VENDOR]),
  // krping and rping, then IPoIB
  format(COMPLETION, 'cq completion failed', [`status ${STATUS}`, VENDOR]),
  format(COMPLETION, `\\(status=${STATUS}, wrid=`, [VENDOR], { isKernel: true }),
  // OpenSM
  format(
    TRAP,
    '(?<verb>Received|Reporting) (?:Generic|Vendor) Notice',
    [
      'type: ?<noticeType>',
      'num: ?<trapNumber>',
      'vend: ?<vendorId> dev: ?<deviceId>',
      'Producer: ?<producerType>',
      'from LID: ?<lid>(?: Port <port>)?',
      'GID: ?(?<gid>[0-9a-fx:][0-9a-fx:,.]{0,44})',
      'Bad [PQ]_Key:<key> on SL:<sl> from LID1:<lid1> QP1:<qp1> to LID2:<lid2>',
    ],
    { radix: 10 },
  ),
  // The kernel's own words for a flush
  vague('(?<words>WR flushed)(?: error)? ?\\(5[/)]', { isKernel: true }),
  // The words and then the number: NVMe, SRP, iSER, NFS, libfabric and the verbs examples
  vague(`${WORDS}(?: error)? ?\\(\\d{1,2}[/)]`),
  // Anyone else, but not source code that a backtrace quotes
  vague(`(?<![=!]= |case )(?<words>${STATUS_NAME})`),
  vague(`${CONTEXT}.{0,100}?${LEAD_IN}(?<words>${STATUS_PHRASE})`),
  vague(`\\bstatus(?: ?[=:] ?| )${STATUS}.{0,60}?vend(?:[oe]r)?[ _]err`),
];

/** Every message has one of these, and most other lines have none. */
export const CUE = /err|completion|status|cqe|wqe|synd|notice|polling|flushed|exceeded/i;
export const LONGEST_CUE = 'completion'.length;

import { create, type MessageInitShape, toBinary } from '@bufbuild/protobuf';
import {
  type AttributeProtoSchema,
  AttributeProto_AttributeType as AttributeType,
  TensorProto_DataLocation as DataLocation,
  TensorProto_DataType as DataType,
  ModelProtoSchema,
  type NodeProtoSchema,
  type TensorProtoSchema,
  type ValueInfoProtoSchema,
} from 'onnx-buf';

export const ELEMENTS = {
  float32: { code: DataType.FLOAT, bytes: 4 },
  float16: { code: DataType.FLOAT16, bytes: 2 },
  uint8: { code: DataType.UINT8, bytes: 1 },
  int8: { code: DataType.INT8, bytes: 1 },
  bool: { code: DataType.BOOL, bytes: 1 },
  int32: { code: DataType.INT32, bytes: 4 },
  int64: { code: DataType.INT64, bytes: 8 },
};

export type ElementType = keyof typeof ELEMENTS;

export interface TensorSpec {
  name: string;
  type: ElementType;
  dims: number[];
  /** The runtime would not repack it, so it is written straight into the runtime's memory and fed as an input. */
  resident?: boolean;
}

export const byteLength = ({ type, dims }: TensorSpec): number => dims.reduce((a, b) => a * b, ELEMENTS[type].bytes);

/** A number is an integer attribute, and `{ float }` a real one. */
type Attributes = Record<string, number | number[] | { float: number }>;

interface Graph {
  node: MessageInitShape<typeof NodeProtoSchema>[];
  initializer: MessageInitShape<typeof TensorProtoSchema>[];
  input: MessageInitShape<typeof ValueInfoProtoSchema>[];
  output: MessageInitShape<typeof ValueInfoProtoSchema>[];
}

export interface BuiltGraph {
  bytes: Uint8Array;
  inputs: string[];
  outputs: string[];
}

/** Writes an ONNX graph. Values are their names. An operator of onnxruntime's own is written `ms.QuickGelu`. */
export class GraphBuilder {
  readonly #graph: Graph = { node: [], initializer: [], input: [], output: [] };
  readonly #constants = new Set<string>();

  input(name: string, type: ElementType, dims: (number | string)[]): string {
    this.#graph.input.push(valueInfo(name, type, dims));
    return name;
  }

  output(name: string, dims: (number | string)[], type: ElementType = 'float32'): string {
    this.#graph.output.push(valueInfo(name, type, dims));
    return name;
  }

  /** A tensor whose bytes are handed to the session by name: as external data, or as an input if it is resident. */
  weight(spec: TensorSpec): string {
    const { name, type, dims } = spec;
    if (spec.resident) return this.input(name, type, dims);
    const externalData = [
      { key: 'location', value: name },
      { key: 'length', value: String(byteLength(spec)) },
    ];
    const dataLocation = DataLocation.EXTERNAL;
    this.#graph.initializer.push({
      name,
      dataType: ELEMENTS[type].code,
      dims: dims.map(BigInt),
      dataLocation,
      externalData,
    });
    return name;
  }

  /** A tensor stored in the graph. It is made once for each name. */
  constant({ name, type, dims }: TensorSpec, values: () => ArrayBufferView<ArrayBuffer>): string {
    if (!this.#constants.has(name)) {
      this.#constants.add(name);
      const rawData = new Uint8Array(values().buffer);
      this.#graph.initializer.push({ name, dataType: ELEMENTS[type].code, dims: dims.map(BigInt), rawData });
    }
    return name;
  }

  integers(...values: number[]): string {
    const spec: TensorSpec = { name: `[${values}]`, type: 'int64', dims: [values.length] };
    return this.constant(spec, () => BigInt64Array.from(values, BigInt));
  }

  scalar(value: number): string {
    return this.constant({ name: String(value), type: 'float32', dims: [] }, () => Float32Array.of(value));
  }

  op(type: string, inputs: string[], attributes: Attributes = {}): string {
    return this.node(type, inputs, [true], attributes)[0]!;
  }

  /** A node with several outputs: a given name, `true` for a fresh one, or `false` for one that is not needed. */
  node(type: string, inputs: string[], outputs: (string | boolean)[], attributes: Attributes = {}): string[] {
    const opType = type.replace('ms.', '');
    const name = `${opType}${this.#graph.node.length}`;
    const output = outputs.map((wanted, index) => (wanted === true ? `${name}.${index}` : wanted || ''));
    const domain = opType === type ? '' : 'com.microsoft';
    this.#graph.node.push({
      name,
      opType,
      domain,
      input: inputs,
      output,
      attribute: Object.entries(attributes).map(attribute),
    });
    return output;
  }

  reshape(value: string, ...dims: number[]): string {
    return this.op('Reshape', [value, this.integers(...dims)]);
  }

  /** Cuts the last axis into parts of these sizes. */
  split(value: string, sizes: number[]): string[] {
    const parts = sizes.map(() => true);
    return this.node('Split', [value, this.integers(...sizes)], parts, { axis: -1 });
  }

  /** Gives a value a new name, such as that of a graph output. */
  rename(value: string, name: string): void {
    const maker = this.#graph.node.find(({ output }) => output!.includes(value))!;
    maker.output![maker.output!.indexOf(value)] = name;
  }

  build(): BuiltGraph {
    const opsetImport = [
      { domain: '', version: 21n },
      { domain: 'com.microsoft', version: 1n },
    ];
    const graph = { name: 'decoder', ...this.#graph };
    return {
      bytes: toBinary(ModelProtoSchema, create(ModelProtoSchema, { irVersion: 10n, opsetImport, graph })),
      inputs: graph.input.map(({ name }) => name!),
      outputs: graph.output.map(({ name }) => name!),
    };
  }
}

function valueInfo(
  name: string,
  type: ElementType,
  dims: (number | string)[],
): MessageInitShape<typeof ValueInfoProtoSchema> {
  const dim = dims.map((size) => ({
    value:
      typeof size === 'string'
        ? { case: 'dimParam' as const, value: size }
        : { case: 'dimValue' as const, value: BigInt(size) },
  }));
  return { name, type: { value: { case: 'tensorType', value: { elemType: ELEMENTS[type].code, shape: { dim } } } } };
}

function attribute([name, value]: [string, Attributes[string]]): MessageInitShape<typeof AttributeProtoSchema> {
  if (typeof value === 'number') return { name, type: AttributeType.INT, i: BigInt(value) };
  if (Array.isArray(value)) return { name, type: AttributeType.INTS, ints: value.map(BigInt) };
  return { name, type: AttributeType.FLOAT, f: value.float };
}

import type { SyntaxNode } from '@lezer/common';
import { MAX_REHEARSED } from '../../gate/rehearse.ts';
import type { ActionType } from '../../world/action-types.ts';
import { InputError } from '../../world/input-error.ts';
import { own, quote } from '../../world/names.ts';
import { MAX_DEPTH } from '../../world/strict-json.ts';
import { proposalOfCall } from '../tool-calls.ts';
import { Expressions, type Value } from './expressions.ts';
import { cutAt, Source, unsupported } from './source.ts';

const MAX_PYTHON_LENGTH = 2 ** 20;
/** Nodes that may be visited for each action that a plan may hold. */
const FUEL_PER_ACTION = 100;

export interface PythonOptions {
  /** The order of a type's arguments is that of a call's positional ones. */
  readonly actions: Readonly<Record<string, ActionType>>;
  readonly file?: string;
  readonly maxActions?: number;
}

export interface Call {
  readonly line: number;
  /** JSON text for the gate. */
  readonly proposal: string;
}

const plain = (text: string): string => text.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');

/** Whether the text has Python's syntax, whatever a plan may hold. */
export function isPythonSyntax(text: string): boolean {
  try {
    return text.length <= MAX_PYTHON_LENGTH && Boolean(new Source(plain(text), undefined, 0).parse());
  } catch {
    return false;
  }
}

/** The actions that a Python plan stands for. The plan is parsed and never executed. Throws `InputError` with a line. */
export function readPython(text: string, options: PythonOptions): Call[] {
  const { file, maxActions = MAX_REHEARSED } = options;
  if (text.length > MAX_PYTHON_LENGTH) {
    throw new InputError({ file, message: `a Python plan has at most ${MAX_PYTHON_LENGTH} characters` });
  }
  const source = new Source(plain(text), file, maxActions * FUEL_PER_ACTION);
  const plan = new Plan(source, { ...options, maxActions });
  plan.block(source.partsOf(source.parse()), undefined, 0);
  if (plan.calls.length === 0) throw new InputError({ file, message: 'the plan calls no action' });
  return plan.calls;
}

class Plan {
  readonly calls: Call[] = [];
  readonly #source: Source;
  readonly #values: Expressions;
  readonly #actions: PythonOptions['actions'];
  readonly #maxActions: number;

  constructor(source: Source, { actions, maxActions }: PythonOptions & { maxActions: number }) {
    this.#source = source;
    this.#values = new Expressions(source);
    this.#actions = actions;
    this.#maxActions = maxActions;
  }

  /** Lezer lets indentation drift where Python refuses it, and a reader could then misjudge what a loop holds. */
  block(statements: readonly SyntaxNode[], outer: string | undefined, depth: number): void {
    const source = this.#source;
    const indent = outer === undefined || !statements[0] ? '' : source.before(statements[0]);
    for (const statement of statements) {
      const isInside = outer === undefined || (indent.startsWith(outer) && indent !== outer);
      if (source.before(statement) !== indent || !isInside)
        source.refuse(statement, 'the indentation is not consistent');
      source.spend(statement, 1 + indent.length / 16);
      this.#statement(statement, depth);
    }
  }

  #statement(node: SyntaxNode, depth: number): void {
    const source = this.#source;
    const parts = source.partsOf(node);
    const { name } = node;
    if (name === 'ExpressionStatement') this.#expression(node, parts);
    else if (name === 'AssignStatement') this.#assignment(parts);
    else if (name === 'UpdateStatement') this.#update(node, parts);
    else if (name === 'ForStatement') this.#loop(node, parts, depth + 1);
    else if (name === 'StatementGroup') {
      for (const [part] of cutAt(';', parts))
        this.#statement(part ?? source.refuse(node, 'this is not valid Python'), depth);
    } else if (name !== 'PassStatement') unsupported(source, node);
  }

  #expression(node: SyntaxNode, [only, more]: readonly SyntaxNode[]): void {
    if (only?.name === 'CallExpression' && !more) this.#call(only);
    // A string on its own is a comment.
    else if (only?.name === 'String' && !more) this.#values.of(only);
    else this.#source.refuse(node, 'this does nothing; an action is a call, such as navigate("dock")');
  }

  #assignment(parts: readonly SyntaxNode[]): void {
    const annotation = parts.find(({ name }) => name === 'TypeDef');
    if (annotation) this.#source.refuse(annotation, 'type annotations are not allowed');
    const targets = cutAt('AssignOp', parts);
    const value = this.#values.ofAll(targets.pop() as SyntaxNode[]);
    for (const target of targets) this.#bind(target, value, 0);
  }

  #update(node: SyntaxNode, [target, operator, ...rest]: readonly SyntaxNode[]): void {
    if (!target || operator?.name !== 'UpdateOp') unsupported(this.#source, node);
    const sign = this.#source.textOf(operator).slice(0, -1);
    this.#bind([target], this.#values.combine(operator, sign, this.#values.of(target), this.#values.ofAll(rest)), 0);
  }

  #bind(targets: readonly SyntaxNode[], value: Value, depth: number): void {
    const source = this.#source;
    const first = targets[0] as SyntaxNode;
    if (targets.length === 1 && first.name === 'VariableName') {
      this.#values.variables.set(this.#values.nameOf(first), value);
      return;
    }
    const isBracketed = targets.length === 1 && /^(?:Tuple|Array)Expression$/.test(first.name);
    const names = cutAt(',', isBracketed ? source.partsOf(first).slice(1, -1) : targets);
    if ((targets.length === 1 && !isBracketed) || depth > MAX_DEPTH || names.some(({ length }) => length !== 1)) {
      source.refuse(first, 'only variables can be assigned');
    }
    const items = Array.isArray(value) && value.length === names.length ? (value as Value[]) : undefined;
    if (!items) source.refuse(first, `this needs a list of ${names.length} values`);
    for (const [index, name] of names.entries()) this.#bind(name, items?.[index] as Value, depth + 1);
  }

  #loop(node: SyntaxNode, parts: readonly SyntaxNode[], depth: number): void {
    const source = this.#source;
    const extra = parts.find(({ name }) => name === 'async' || name === 'else');
    if (extra) unsupported(source, extra);
    if (depth > MAX_DEPTH) source.refuse(node, `loops are nested more than ${MAX_DEPTH} deep`);
    const [targets, over] = cutAt('in', parts.slice(1, -1)) as [SyntaxNode[], SyntaxNode[]];
    const body = source.partsOf(parts.at(-1) as SyntaxNode).slice(1);
    const items = this.#values.itemsOf(over);
    // What is never walked is never checked, so it could hold anything.
    if (items.length === 0) source.refuse(node, 'this loop never runs');
    for (const item of items) {
      this.#bind(targets, item, 0);
      this.block(body, source.before(node), depth);
    }
  }

  #call(node: SyntaxNode): void {
    const source: Source = this.#source;
    const [callee, list] = source.partsOf(node) as [SyntaxNode, SyntaxNode];
    const action = this.#actionOf(callee);
    const order = Object.keys((this.#actions[action] as ActionType).args);
    const args = new Map<string, Value>();
    let hasKeyword = false;
    for (const argument of cutAt(',', source.partsOf(list).slice(1, -1))) {
      const [first, sign, value] = argument as [SyntaxNode, SyntaxNode?, SyntaxNode?];
      const isKeyword = argument.length === 3 && sign !== undefined && source.textOf(sign) === '=';
      if (!isKeyword && sign) unsupported(source, first.name.startsWith('*') ? first : sign);
      if (hasKeyword && !isKeyword) source.refuse(first, 'a positional argument follows a keyword argument');
      hasKeyword = isKeyword;
      const name = isKeyword ? this.#values.nameOf(first) : order[args.size];
      if (name === undefined) source.refuse(first, `too many arguments for ${action}(${order.join(', ')})`);
      if (args.has(name)) source.refuse(first, `the argument ${quote(name)} is given twice`);
      args.set(name, this.#values.of(value ?? first));
    }
    if (this.calls.length >= this.#maxActions) source.refuse(node, `a plan has at most ${this.#maxActions} actions`);
    this.calls.push({ line: source.lineOf(node), proposal: proposalOfCall(action, this.#values.toJson(node, args)) });
  }

  /** `navigate` or `robot.navigate`. An action such as `open-door` is called `open_door`. */
  #actionOf(callee: SyntaxNode): string {
    const source = this.#source;
    const [receiver = callee, dot, method] = callee.name === 'MemberExpression' ? source.partsOf(callee) : [];
    const head = receiver.name === 'VariableName' ? this.#values.nameOf(receiver) : '';
    if (this.#values.variables.has(head))
      source.refuse(callee, `${quote(head)} is a variable here, so it cannot be called`);
    const isMethod = head === 'robot' && dot?.name === '.';
    const name = method ? isMethod && this.#values.nameOf(method) : head;
    if (name && own(this.#actions, name)) return name;
    const alike = Object.keys(this.#actions).filter((action) => action.replace(/[-.:/]/g, '_') === name);
    if (alike.length === 1) return alike[0] as string;
    return source.refuse(callee, `${quote(source.textOf(callee))} is not an action, and a plan can call nothing else`);
  }
}

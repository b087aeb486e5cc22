// Lists the declarations that tree-sitter finds in the files named on standard
// input, for BenchmarkOutlineAccuracy. Run it in a directory where web-tree-sitter
// and the grammars below are installed. Files with a parse error are left out.
//
// A row is: path, name, first line, last line, and whether an outline must hold
// it (a function or a type with a body) or only may (a value, a signature).
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { extname } from "node:path";

const require = createRequire(process.cwd() + "/");
const { Parser, Language } = require("web-tree-sitter");
await Parser.init();

const grammars = {
  ".py": "python", ".js": "javascript", ".ts": "typescript", ".tsx": "typescript/tsx", ".java": "java", ".c": "c",
  ".cpp": "cpp", ".cs": "c-sharp/c_sharp", ".rs": "rust", ".rb": "ruby", ".php": "php", ".sh": "bash", ".h": "cpp",
  ".kt": "kotlin",
};
const must = new Set(`function_definition class_definition function_declaration generator_function_declaration
  class_declaration abstract_class_declaration method_definition interface_declaration enum_declaration
  method_declaration constructor_declaration record_declaration annotation_type_declaration struct_declaration
  trait_declaration struct_specifier class_specifier union_specifier enum_specifier function_item struct_item
  enum_item union_item trait_item method singleton_method class module`.split(/\s+/));
const may = new Set(`assignment assignment_expression variable_declarator pair public_field_definition field_definition
  method_signature abstract_method_signature function_signature property_signature type_alias_declaration
  type_alias_statement function_expression generator_function compact_constructor_declaration
  annotation_type_element_declaration property_declaration event_declaration delegate_declaration
  destructor_declaration operator_declaration conversion_operator_declaration local_function_statement
  init_declarator type_definition preproc_def preproc_function_def alias_declaration function_signature_item
  const_item static_item type_item associated_type macro_definition const_element
  indexer_declaration construct_signature object_declaration secondary_constructor`.split(/\s+/));
// Nodes that hold one declaration, with its keywords, decorators or semicolon.
const wrappers = new Set(`decorated_definition export_statement ambient_declaration expression_statement
  lexical_declaration variable_declaration field_declaration constant_declaration local_variable_declaration
  local_declaration_statement declaration const_declaration template_declaration type_definition`.split(/\s+/));

function nameOf(node) {
  node = node.namedChildren.find((child) => child.type === "variable_declaration")?.firstNamedChild ?? node; // Kotlin
  for (let inner = node; inner && node.type !== "setter"; inner = ["name", "declarator", "property", "key", "left", "operator"]
    .map((field) => node.childForFieldName(field)).find(Boolean) ?? (/declarator|const_element/.test(node.type) && node.firstNamedChild)) {
    node = inner;
  }
  if (/indexer|construct_signature|secondary_constructor/.test(node.type)) return "";
  return node.text.includes("\n") ? "default" : node.text.slice(0, 200).replaceAll("\t", " ");
}

function lastLine(node) {
  while (node.childCount > 0 && !/string|heredoc|preproc/.test(node.type)) {
    const code = node.children.findLast((child) => !child.type.includes("comment"));
    if (!code) break;
    node = code;
  }
  return node.endPosition.row + (node.endPosition.column > 0 ? 1 : 0);
}

function firstLine(node) {
  let first = node;
  for (let above = node.previousNamedSibling; /comment|attribute_item|^decorator/.test(above?.type); above = above.previousNamedSibling) {
    if (!/comment|inner/.test(above.type)) first = above;
  }
  return first.startPosition.row + 1;
}

const parsers = {};
for (const path of readFileSync(0, "utf8").split("\n").filter((path) => grammars[extname(path)])) {
  const [pack, grammar = pack] = grammars[extname(path)].split("/");
  parsers[grammar] ??= new Parser().setLanguage(await Language.load(`node_modules/tree-sitter-${pack}/tree-sitter-${grammar}.wasm`));
  list(path, readFileSync(path, "utf8"), parsers[grammar]);
}

function list(path, source, parser, includedRanges) {
  const tree = parser.parse(source, null, { includedRanges });
  const nodes = tree.rootNode.hasError ? [] : tree.rootNode.descendantsOfType([...must, ...may, "token_tree"]);
  for (const node of nodes.filter((n) => n.isNamed)) {
    if (node.type === "token_tree") { // Rust's items are often wrapped in a macro
      const [open, close] = [node.firstChild, node.lastChild];
      const inside = { startIndex: open.endIndex, startPosition: open.endPosition, endIndex: close.startIndex, endPosition: close.startPosition };
      if (node.parent.type === "macro_invocation" && open.type === "{") list(path, source, parser, [inside]);
      continue;
    }
    let whole = node;
    while (wrappers.has(whole.parent?.type) && whole.parent.namedChildren.filter((c) => c.type === whole.type).length === 1) {
      whole = whole.parent;
    }
    const named = node.childForFieldName("name") || node.childForFieldName("declarator");
    const required = Boolean(must.has(node.type) && named && named.type !== "string" && (node.childForFieldName("body") || /_body$/.test(node.lastChild.type)));
    console.log([path, nameOf(node), firstLine(whole), lastLine(whole), required].join("\t"));
  }
  tree.delete();
}

"""Languages as data. The kinds are those of the tree-sitter grammars that ast-grep ships."""

import re
from functools import lru_cache

from msgspec import field
from msgspec.structs import replace

from sidecar.model.records import Value

ENTRY_FILES = ("index", "__init__", "mod")
"""A file with one of these names is imported by its folder's name."""


class Language(Value, frozen=True):
    name: str
    files: str
    """Extensions and whole file names, in lower case."""
    comment: tuple[str, str] = ("", "")
    """What opens and what closes a one-line comment. Empty where there are no comments."""
    grammar: str = ""
    """Empty where there is no parser. ast-grep panics on a name that it doesn't know, so it gets only these."""
    aliases: str = ""
    counts_as: str = ""
    """Other languages whose checks apply to this one."""
    is_code: bool = True
    """A pattern that names no language applies to code, and not to data or markup."""
    islands: str = ""
    """Where code sits amid markup, an expression whose first group is the code."""
    comment_kinds: str = "comment"
    """Empty where the parser doesn't see every comment."""
    text_kinds: str = "string_content"
    """Nodes that hold literal text."""
    definitions: dict[str, str] = field(default_factory=dict)
    """The kinds of node that define a symbol, and what to call each."""
    ecosystem: str = ""
    """Says how imports are read and how packages are named."""
    body: str = ""
    """Surrounds a pattern that, standing alone, would be read as a declaration."""

    @property
    def sample(self) -> str:
        """A name for a file of this language."""
        return "example" + self.files.split()[0]

    def answers_to(self, name: str) -> bool:
        return name == self.name or name in self.counts_as.split()


def _kinds(**kinds: str) -> dict[str, str]:
    return {kind: label.rstrip("_") for label, names in kinds.items() for kind in names.split()}


_HASH, _SLASHES, _DASHES, _MARKUP = ("#", ""), ("//", ""), ("--", ""), ("<!--", "-->")
_SCRIPTS = r"(?is)<script\b[^<>]*>(.*?)(?:</script|\Z)"
_ASTRO = r"(?is)(?:\A\s*+---|<script\b[^<>]*>)(.*?)(?:\n---|</script|\Z)"
_PHP = (
    r"(?is)(?:<\?(?:php|=)|\A(?!.*<\?))"
    r"""((?>'(?>\\.|[^'\\])*+'|"(?>\\.|[^"\\])*+"|/\*.*?(?:\*/|\Z)|(?://|#)(?>(?!\?>)[^\n])*+|(?!\?>).)*+)"""
)
_JAVASCRIPT = Language(
    "javascript", ".js .jsx .mjs .cjs", _SLASHES, "javascript", "js jsx node javascriptreact",
    text_kinds="string_fragment regex_pattern jsx_text", ecosystem="npm",
    definitions=_kinds(
        class_="class_declaration", function="function_declaration generator_function_declaration",
        method="method_definition", variable="variable_declarator field_definition",
    ),
)  # fmt: skip
_TYPESCRIPT = replace(
    _JAVASCRIPT, name="typescript", files=".ts .mts .cts", grammar="typescript", aliases="ts",
    counts_as="javascript tsx", text_kinds="string_fragment regex_pattern",
    definitions=_kinds(
        class_="class_declaration abstract_class_declaration", module="internal_module",
        function="function_declaration generator_function_declaration",
        method="method_definition abstract_method_signature", variable="variable_declarator public_field_definition",
        type="interface_declaration type_alias_declaration enum_declaration",
    ),
)  # fmt: skip
_C = Language(
    "c", ".c", _SLASHES, "c", text_kinds="string_content system_lib_string", ecosystem="c", body="void t() { %s; }",
    definitions=_kinds(function="function_definition", type="struct_specifier enum_specifier type_definition"),
)  # fmt: skip
_CPP = replace(
    _C, name="cpp", files=".cc .cpp .cxx .hh .hpp .hxx .cu .ino", grammar="cpp", aliases="c++ cxx",
    text_kinds="string_content raw_string_content system_lib_string",
    definitions=_C.definitions | _kinds(class_="class_specifier", module="namespace_definition"),
)  # fmt: skip

LANGUAGES = (
    Language(
        "python", ".py .pyi .pyw", _HASH, "python", "py python3", ecosystem="python",
        definitions=_kinds(class_="class_definition", function="function_definition", variable="assignment"),
    ),
    _JAVASCRIPT,
    _TYPESCRIPT,
    replace(
        _TYPESCRIPT, name="tsx", files=".tsx", grammar="tsx", aliases="typescriptreact",
        counts_as="javascript typescript", text_kinds=_JAVASCRIPT.text_kinds,
    ),
    *(
        replace(
            _TYPESCRIPT, name=name, files=f".{name}", aliases="", counts_as="javascript typescript", islands=islands
        )
        for name, islands in (("vue", _SCRIPTS), ("svelte", _SCRIPTS), ("astro", _ASTRO))
    ),
    Language(
        "go", ".go", _SLASHES, "go", "golang", ecosystem="go", body="func t() { %s }",
        text_kinds="interpreted_string_literal raw_string_literal",
        definitions=_kinds(
            function="function_declaration", method="method_declaration", type="type_spec type_alias",
            variable="const_spec var_spec",
        ),
    ),
    Language(
        "rust", ".rs", _SLASHES, "rust", "rs", comment_kinds="line_comment block_comment", ecosystem="rust",
        definitions=_kinds(
            function="function_item function_signature_item macro_definition", class_="impl_item", module="mod_item",
            type="struct_item enum_item trait_item type_item union_item", variable="const_item static_item",
        ),
    ),
    Language(
        "java", ".java", _SLASHES, "java", comment_kinds="line_comment block_comment", text_kinds="string_literal",
        ecosystem="jvm",
        definitions=_kinds(
            class_="class_declaration record_declaration", type="interface_declaration enum_declaration",
            method="method_declaration constructor_declaration", variable="variable_declarator",
        ),
    ),
    Language(
        "kotlin", ".kt .kts", _SLASHES, "kotlin", "kt", comment_kinds="line_comment multiline_comment", ecosystem="jvm",
        definitions=_kinds(class_="class_declaration object_declaration", function="function_declaration"),
    ),
    Language(
        "csharp", ".cs .csx", _SLASHES, "csharp", "cs c#", ecosystem="dotnet",
        text_kinds="string_literal verbatim_string_literal raw_string_literal string_content",
        definitions=_kinds(
            class_="class_declaration struct_declaration record_declaration",
            type="interface_declaration enum_declaration", method="method_declaration constructor_declaration",
            variable="property_declaration",
        ),
    ),
    Language(
        "ruby", ".rb .rake .gemspec .ru gemfile rakefile", _HASH, "ruby", "rb", ecosystem="ruby",
        text_kinds="string_content heredoc_content",
        definitions=_kinds(class_="class", module="module", function="method singleton_method"),
    ),
    Language(
        "php", ".php .phtml", _SLASHES, "php", text_kinds="string_content nowdoc_string", ecosystem="php", islands=_PHP,
        definitions=_kinds(
            class_="class_declaration trait_declaration", type="interface_declaration enum_declaration",
            function="function_definition", method="method_declaration",
        ),
    ),
    _C,
    _CPP,
    replace(_CPP, name="header", files=".h", aliases="", counts_as="c cpp"),
    Language(
        "swift", ".swift", _SLASHES, "swift", comment_kinds="comment multiline_comment",
        text_kinds="line_str_text multi_line_str_text raw_string_literal",
        definitions=_kinds(class_="class_declaration", type="protocol_declaration", function="function_declaration"),
    ),
    Language(
        "scala", ".scala .sc", _SLASHES, "scala", comment_kinds="comment block_comment",
        text_kinds="string interpolated_string",
        definitions=_kinds(
            class_="class_definition object_definition", type="trait_definition", function="function_definition"
        ),
    ),
    Language(
        "dart", ".dart", _SLASHES, "dart", text_kinds="string_literal", body="void t() { %s; }",
        definitions=_kinds(class_="class_declaration"),
    ),
    Language(
        "bash", ".sh .bash .zsh", _HASH, "bash", "sh shell shellscript zsh", is_code=False,
        text_kinds="string_content raw_string heredoc_body", definitions=_kinds(function="function_definition"),
    ),
    Language("lua", ".lua", _DASHES, "lua", definitions=_kinds(function="function_declaration")),
    Language("elixir", ".ex .exs", _HASH, "elixir", "ex", text_kinds="quoted_content"),
    Language("haskell", ".hs", _DASHES, "haskell", "hs", comment_kinds="comment haddock", text_kinds="string"),
    Language("solidity", ".sol", _SLASHES, "solidity", "sol", text_kinds="string"),
    Language("zig", ".zig", _SLASHES, "zig", text_kinds="string multiline_string"),
    Language("nix", ".nix", _HASH, "nix", is_code=False, text_kinds="string_fragment"),
    Language("hcl", ".tf .tfvars .hcl", _HASH, "hcl", "terraform tf", is_code=False, text_kinds="template_literal"),
    Language("css", ".css", ("/*", "*/"), "css", is_code=False, text_kinds="string_value"),
    Language("yaml", ".yml .yaml", _HASH, "yaml", "yml", is_code=False, text_kinds=""),
    Language("html", ".html .htm", _MARKUP, "html", is_code=False, comment_kinds="", text_kinds=""),
    Language("markdown", ".md .mdx", _MARKUP, "markdown", "md", is_code=False, comment_kinds="", text_kinds=""),
    Language("json", ".json", grammar="json", is_code=False, comment_kinds="", text_kinds=""),
    *(
        Language(name, files, comment, is_code=False, comment_kinds="", text_kinds="")
        for name, files, comment in (
            ("toml", ".toml pipfile", _HASH),
            ("ini", ".ini .cfg .conf .properties .env", _HASH),
            ("text", ".txt .in", _HASH),
            ("dockerfile", ".dockerfile dockerfile containerfile", _HASH),
            ("make", ".mk .cmake makefile", _HASH),
            ("graphql", ".graphql .gql", _HASH),
            ("powershell", ".ps1", _HASH),
            ("perl", ".pl .pm", _HASH),
            ("r", ".r", _HASH),
            ("sql", ".sql", _DASHES),
            ("xml", ".xml .csproj .fsproj .vbproj .props .svg", _MARKUP),
            ("groovy", ".gradle .groovy jenkinsfile", _SLASHES),
            ("gomod", "go.mod", _SLASHES),
            ("protobuf", ".proto", _SLASHES),
            ("scss", ".scss .less", _SLASHES),
            ("jsonc", ".jsonc .json5", _SLASHES),
        )
    ),
)  # fmt: skip

RESOLVED_ECOSYSTEMS = ("python", "npm", "go", "rust", "jvm", "dotnet")
"""Those in which an import can be traced to a file of the project."""
_INTERPRETERS = {
    **dict.fromkeys(("pypy", "uv", "pipx"), "python"),
    **dict.fromkeys(("deno", "bun", "tsx", "ts-node"), "typescript"),
    **dict.fromkeys(("nodejs", "zx"), "javascript"),
    **dict.fromkeys(("dash", "ksh", "ash"), "bash"),
}
_BY_FILE = {name: language for language in LANGUAGES for name in language.files.split()}
_BY_NAME = {name: language for language in LANGUAGES for name in (language.name, *language.aliases.split())}


def language_of(path: str) -> Language | None:
    return _by_file_name(path[path.rfind("/") + 1 :])[0]


@lru_cache(maxsize=4096)
def _by_file_name(name: str) -> tuple[Language | None, bool]:
    """The language, and whether only the text can tell it."""
    name = name.lower()
    language = _BY_FILE.get(name) or _BY_FILE.get(name[name.rfind(".") :] if "." in name else "")
    return language, is_notebook(name) or (not language and ("." not in name or name.endswith((".cgi", ".command"))))


def language_named(name: str) -> Language | None:
    return _BY_NAME.get(name.strip().lower())


def is_code(path: str) -> bool:
    return bool((language := language_of(path)) and language.is_code)


def is_notebook(path: str) -> bool:
    return path.lower().endswith(".ipynb")


def may_hide_language(path: str) -> bool:
    """Whether only a file's text can tell its language, as with a script or a notebook."""
    return _by_file_name(path[path.rfind("/") + 1 :])[1]


def language_of_script(path: str, text: str) -> Language | None:
    """By the first word of its `#!` line that names an interpreter, so `env -S uv run --script` is Python."""
    if not text.startswith("#!") or not may_hide_language(path):
        return None
    programs = (re.sub(r"[\d.]+$", "", word.rpartition("/")[2]) for word in text[2:200].partition("\n")[0].split())
    return next(filter(None, (language_named(_INTERPRETERS.get(name, name)) for name in programs)), None)

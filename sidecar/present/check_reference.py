"""All that an agent or a person needs to write any check. Tool schemas, help and prompts quote it from here."""

CHECK_REFERENCE = """\
Enforced in editors, hooks and CI. Each kind fires on:
import: importing module `match`
pattern: code like ast-grep `match` ($A: one node, $$$: any; aliases are followed), and/or ast-grep `rule`
regex: text matching RE2 `match`
require: a file without `match`
path: a file whose path fails RE2 `match`
frozen: changing a committed file
depends: importing own files in glob `match`
layers: importing a higher one of `layers` (globs, top first)
independent: imports between folders `match`, e.g. src/features/*
companion: no file `match` (holding RE2 `contains`)
cochange: a change with none to `match` (in lines matching `contains`)
The last two can capture: files src/$$$DIR/$NAME.ts, match tests/$$$DIR/$NAME.test.ts
files, except, allow (importable anyway): gitignore globs. unless: RE2 that spares a hit's lines. \
example must fire; allowed must not"""

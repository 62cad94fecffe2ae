"""How to write checks that hold. It comes with the `enforce` prompt, and on request."""

CHECK_GUIDE = r"""## Writing checks

A check is data. It runs on every edit, in editors, agents' hooks and CI, so it must fire on violations and on nothing
else. It sees syntax and imported names, not types or the flow of data. Take the first kind that fits.

import: importing the module, package or member `match`, in any spelling, or listing it in a manifest (unless
`except` lets some code import it). Submodules count (`lodash$` is that module alone; `@aws-sdk/*` is any such name).
A member, such as `os.system`, fires where used. Each library takes a check of its own.
{"kind":"import","match":"axios","files":["/src/"],"except":["/src/http/"],"example":"import a from 'axios'"}

depends: an import, however spelt, of the project's own files in the glob `match`. Those may import each other, and
anyone may import `allow`. layers: an import of a higher layer (top first). independent: an import from one of the
folders `match` into another. `ignore_types` spares type-only imports. These three take no example; they know Python,
JavaScript, TypeScript, Go, Rust, Java, Kotlin and C#. A depends whose `files` is a folder inside `match` keeps that
folder from importing the rest.
{"kind":"depends","files":["/src/ui/"],"match":"/src/db/","allow":["/src/db/api.ts"]}
{"kind":"layers","layers":["/src/app/","/src/features/","/src/shared/"]}
{"kind":"independent","match":"src/features/*","allow":["src/features/*/index.ts"]}

pattern: code like the ast-grep pattern `match`, never comments or strings. $A is one node, $$$ any number, and `...`
any other arguments. A bare name such as `process.env` fires wherever it is used. Aliases are followed. `rule` is an
ast-grep rule (pattern, kind, regex, inside, has, follows, precedes, not, all, any, field, stopBy), alone or to narrow
`match`; its kinds are tree-sitter's. Give `language` (javascript covers TypeScript, JSX and Vue). Match the smallest
piece that is wrong, and not the function, class or docstring around it.
{"kind":"pattern","language":"python","match":"httpx.get(..., verify=False)","allowed":"httpx.get(url)"}
{"kind":"pattern","language":"typescript","rule":{"kind":"enum_declaration"},"example":"enum A { B }"}
{"kind":"pattern","language":"go","match":"panic($A)","rule":{"inside":{"kind":"method_declaration","stopBy":"end"}}}

regex: RE2 `match` in any text file, comments included. ^ and $ match at each line; there is no look-around, so use
`unless`. require: a file with no match (its `example` is text that satisfies it). path: a file whose path from the
root has no match (`example` is a wrong path, `allowed` a right one); `^$` bans every file in `files`.
{"kind":"regex","match":"^FROM \\S+","unless":"@sha256:","files":["Dockerfile"],"example":"FROM node:22"}
{"kind":"require","match":"^set -euo pipefail","files":["/scripts/*.sh"],"example":"set -euo pipefail"}
{"kind":"path","match":"/[a-z0-9-]+\\.ts$","files":["/src/**/*.ts"],"example":"src/aB.ts","allowed":"src/a-b.ts"}
{"kind":"path","match":"^$","files":["*.orig"]}

frozen: changing, renaming or deleting a committed file. companion: a file with no file `match` (holding RE2
`contains`). cochange: a change with no change to `match` (in lines matching `contains`). In the last two, `files` may
capture $NAME and $$$DIR, and `match` has no leading slash. These three take no example. frozen and cochange judge a
change, so a trial finds nothing. companion and cochange stop no single edit: they judge finished work, at the end of an
agent's turn and in CI. So for what a file itself must hold, use require. To narrow frozen or cochange, write `files` as
path::Symbol, or give `unless` for the changed lines that don't count.
{"kind":"frozen","files":["/db/migrations/*.sql"]}
{"kind":"companion","files":["src/$$$DIR/$NAME.ts"],"match":"tests/$$$DIR/$NAME.test.ts"}
{"kind":"cochange","files":["/db/schema.sql"],"match":"db/migrations/"}

Other fields:
- files, except: gitignore globs, with {a,b}. `src/` is any folder of that name, and `/src/` only the top one. A check
  with no `files` takes its decision's, or else covers everything.
- message: what to do instead, in one sentence. The decision and its reason are added to it.
- example: code that must fire. allowed: the nearest code that must not. A check that fails either is refused.
- unless: RE2; a hit whose lines match is dropped.
- fix: replacement text, where one is always right. It may use $A, $$$ARGS or a regex's $1.
- severity: warning (the default) and error stop an edit and fail CI; info only advises.
- waivable: false refuses `decide-ignore` comments."""

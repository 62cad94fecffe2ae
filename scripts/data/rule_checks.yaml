# Model-written checks for scripts/evaluate_rules.py, by the line of rules.jsonl that each enforces.
1: {kind: depends, files: libs/core/src/, match: libs/integrations/}
2:
  kind: layers
  layers: [apps/web/src/app/, apps/web/src/pages/, apps/web/src/features/, apps/web/src/shared/]
  allow: [apps/web/src/app/api/]
  except: ["*.test.*"]
3:
  - {kind: import, files: apps/web/, match: zustand}
  - {kind: import, files: apps/web/, match: redux}
  - {kind: import, files: apps/web/, match: "@reduxjs/toolkit"}
  - {kind: import, files: apps/web/, match: mobx}
  - {kind: import, files: apps/web/, match: jotai}
4: {kind: require, files: "*.port.ts", match: '^export (?:interface|type|abstract class) \w+Port\b'}
5:
  - kind: companion
    files: libs/core/src/$$$DIR/application/services/$NAME.service.ts
    match: libs/core/src/$$$DIR/application/{services,interfaces}/$NAME.service.interface.ts
  - {kind: require, files: libs/core/src/**/application/services/*.service.ts, match: '\bimplements\b'}
6: {kind: pattern, language: typescript, match: Entity($$$), rule: {inside: {kind: decorator}}, except: "*.orm-entity.ts"}
7:
  kind: pattern
  language: typescript
  files: apps/web/src/
  except: ["use-*.ts", "use-*.tsx"]
  rule:
    any: [{kind: function_declaration}, {kind: variable_declarator}]
    has: {field: name, regex: "^use[A-Z]"}
    inside: {kind: export_statement, stopBy: {not: {kind: lexical_declaration}}}
8: {kind: pattern, language: typescript, rule: {kind: predefined_type, regex: ^any$}}
9: {kind: pattern, language: typescript, match: console.log, files: ["{apps,libs}/**/src/"]}
10:
  kind: regex
  language: typescript
  except: ["*.spec.ts", "*.test.*", "*-spec.ts", test/, __tests__/]
  match: (?i:secret|password|api_?key|token)\w*\s*[:=]\s*['"][A-Za-z0-9+/]*(?:\d[A-Z]|[a-z]\d[a-z])[A-Za-z0-9+/]{12,}['"]
11: {kind: path, files: [.env, .env.*], match: '\.example$'}
12:
  kind: pattern
  language: typescript
  rule:
    kind: pair
    all: [{has: {field: key, regex: "^.?synchronize.?$"}}, {has: {field: value, regex: ^true$}}]
13: {kind: pattern, language: javascript, rule: {kind: comment, regex: '^/[/*]\s*eslint-disable'}, unless: '\s--\s+\S'}
14:
  kind: pattern
  language: typescript
  except: [migrations/, test/, "*.spec.ts"]
  match: $DB.query($$$)
  rule: {has: {field: arguments, has: {nthChild: 1, has: {kind: template_substitution}}}}
15:
  kind: pattern
  files: apps/web/src/
  match: import.meta.env.$NAME
  rule: {not: {has: {field: property, regex: "^(VITE_|(DEV|PROD|MODE|SSR|BASE_URL)$)"}}}
16: {kind: require, files: src/commands/**/*.ts, match: '^export (?:async )?function register\w+Command\b'}
17:
  - {kind: companion, files: src/commands/$NAME.ts, match: src/cli.ts, contains: '^import .*"\./commands/$NAME"'}
  - {kind: companion, files: src/commands/$NAME/index.ts, match: src/cli.ts, contains: '^import .*"\./commands/$NAME\b'}
18: {kind: pattern, files: /src/, match: $X.executableDir($$$)}
19: {kind: pattern, files: src/commands/, match: $X.parse($$$), rule: {regex: '(?i)^(program|cmd|command)\b|\(process\.argv|\(\)$'}}
20:
  kind: pattern
  files: src/cli.ts
  rule:
    kind: await_expression
    not:
      inside:
        stopBy: end
        any: [{kind: function_declaration}, {kind: function_expression}, {kind: arrow_function}, {kind: method_definition}]
21: {kind: pattern, language: typescript, files: /src/, rule: {kind: catch_clause, has: {field: body, regex: '^\{\s*\}$'}}}
22: {kind: pattern, files: /src/, except: src/helpers/log.ts, match: console.error}
23:
  kind: pattern
  files: [src/helpers/, src/engine/]
  except: [src/helpers/log.ts, src/engine/reporter.ts]
  rule: {any: [{pattern: console.log($$$)}, {pattern: console.warn($$$)}]}
24:
  kind: pattern
  language: typescript
  files: /src/
  rule:
    any: [{pattern: exitWith($$$)}, {pattern: process.exit($$$)}]
    has: {field: arguments, has: {nthChild: 1, kind: number, not: {regex: "^(0|1|2|130)$"}}}
25: {kind: pattern, language: typescript, files: /src/, rule: {kind: string_fragment, regex: '\p{Emoji_Presentation}'}}
26:
  - {kind: regex, files: /src/, match: '\\(?:x1[bB]|u001[bB]|033)\[[\d;]*m'}
  - {kind: import, files: /src/, match: chalk}
  - {kind: import, files: /src/, match: picocolors}
  - {kind: import, files: /src/, match: kleur}
27: {kind: pattern, files: src/commands/, match: JSON.stringify($$$)}
28: {kind: pattern, language: typescript, files: /src/, rule: {kind: export_statement, has: {field: source, kind: string}}}
29: {kind: depends, files: /src/, match: src/**/index.ts, unless: '/index(\.[jt]s)?"'}
30: {kind: companion, files: src/$$$DIR/$NAME.ts, match: tests/$$$DIR/$NAME.test.ts}

-- Run by test_neovim.py in a repository whose app.py breaks api-001. Any error makes `nvim -l` exit 1.
local function eventually(what, condition)
  assert(vim.wait(60000, condition, 20), 'never saw ' .. what)
end
local function text(buffer)
  return table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, false), '\n')
end
local function act(title)
  vim.lsp.buf.code_action({ apply = true, filter = function(action) return vim.startswith(action.title, title) end })
end

vim.cmd.edit('app.py')
local app = vim.api.nvim_get_current_buf()
local function flagged(code)
  return vim.iter(vim.diagnostic.get(app)):find(function(found) return found.code == code end)
end

eventually('the warning', function() return flagged('api-001') end)
assert(flagged('api-001').source == 'decide' and flagged('api-001').lnum == 1)
eventually('the hint', function() return #vim.lsp.inlay_hint.get({ bufnr = app }) == 1 end)
eventually('the lens', function() return #vim.lsp.codelens.get({ bufnr = app }) == 1 end)

vim.api.nvim_win_set_cursor(0, { 2, 8 })
vim.lsp.buf.hover()
eventually('the hover', function() return vim.b[app].lsp_floating_preview end)
local hover = text(vim.api.nvim_win_get_buf(vim.b[app].lsp_floating_preview))
assert(hover:find('One client serves', 1, true) and hover:find('Set a timeout', 1, true), hover)

-- A waiver leaves the cursor where its reason goes.
act('Waive')
eventually('the cursor in the waiver', function() return vim.api.nvim_win_get_cursor(0)[2] > 20 end)
vim.cmd.normal('athe SDK needs it')
eventually('the waived warning go', function() return not flagged('api-001') end)

-- A draft records a decision when it is saved, and its check fires on text that is not saved.
local line = 'x = "é😀"; print(x)'
vim.api.nvim_buf_set_lines(app, -1, -1, false, { line })
vim.cmd.normal('GV')
act('Record a decision')
eventually('the draft', function() return vim.bo.filetype == 'toml' end)
vim.cmd('stopinsert | normal! \27')
vim.cmd([[%s/decision = ""/decision = "Log, never print"/]])
vim.api.nvim_buf_set_lines(0, -1, -1, false, { '[[checks]]', 'kind = "pattern"', 'match = "print($A)"', 'fix = "log($A)"' })
vim.cmd('write | buffer ' .. app)
eventually('the new warning', function() return flagged('general-001') end)
assert(flagged('general-001').col == line:find('print') - 1, 'the column is not in bytes')

-- Another process's writes show without a keystroke.
assert(vim.system({ 'decide', 'deprecate', 'general-001' }):wait().code == 0)
eventually('the deprecated warning go', function() return not flagged('general-001') end)
assert(vim.system({ 'decide', 'activate', 'general-001' }):wait().code == 0)
eventually('the warning return', function() return flagged('general-001') end)

vim.cmd.normal('G$')
act('Replace with')
eventually('the fix', function() return text(app):find('x = "é😀"; log(x)', 1, true) end)

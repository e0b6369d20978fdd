-- Presses the keys that the book sets up, and prints what a person would see.
local function wait_until(what, condition)
  assert(vim.wait(60000, condition, 20), "gave up waiting for " .. what)
end

local function say(label, text)
  io.stdout:write(label, ": ", text, "\n")
end

local function drive()
  wait_until("an error", function() return #vim.diagnostic.get(0) > 0 end)
  local mistake = vim.diagnostic.get(0)[1]
  say("error under", vim.fn.getline(mistake.lnum + 1):sub(mistake.col + 1, mistake.end_col))

  vim.api.nvim_win_set_cursor(0, { mistake.lnum + 1, mistake.col })
  vim.ui.select = function(choices, _, choose) choose(choices[1]) end
  vim.cmd("normal ga")
  wait_until("the error to go", function() return #vim.diagnostic.get(0) == 0 end)
  say("new line", vim.fn.getline(3))

  vim.cmd("write")
  vim.api.nvim_win_set_cursor(0, { mistake.lnum + 2, mistake.col })
  local page = vim.fn.bufnr()
  vim.cmd("normal gd")
  wait_until("the definition", function() return vim.fn.bufnr() ~= page end)
  say("definition in", vim.fn.expand("%:t"))
  say("under the cursor", vim.fn.expand("<cword>"))
end

local _, failure = pcall(drive)
io.stderr:write(failure or "")
vim.cmd("qall!")

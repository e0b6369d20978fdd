local n, board = tonumber(arg[1]), {}
local jumps = { {1, 2}, {2, 1}, {2, -1}, {1, -2}, {-1, -2}, {-2, -1}, {-2, 1}, {-1, 2} }
for r = 1, 4 do
  board[r] = {}
  for c = 1, n do board[r][c] = false end
end

local function visit(row, column, left)
  if left == 0 then return 1 end
  local count = 0
  board[row][column] = true
  for i = 1, #jumps do
    local r, c = row + jumps[i][1], column + jumps[i][2]
    if 1 <= r and r <= 4 and 1 <= c and c <= n and not board[r][c] then
      count = count + visit(r, c, left - 1)
    end
  end
  board[row][column] = false
  return count
end

print(visit(1, 1, 4 * n - 1))

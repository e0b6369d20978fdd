local function stays(a, b)
  local x, y = 0.0, 0.0
  for _ = 1, 100 do
    if x * x + y * y > 4.0 then return false end
    x, y = x * x - y * y + a, 2.0 * x * y + b
  end
  return true
end

local n, count = tonumber(arg[1]), 0
for i = 1, n do
  for j = 1, n do
    if stays(3 * i / n - 2.0, 2 * j / n - 1.0) then count = count + 1 end
  end
end
print(count)

local size, best = tonumber(arg[1]), {}
for i = 1, 1001 do
  best[i] = {}
  for room = 1, size + 1 do best[i][room] = 0 end
end
for i = 1, 1000 do
  local weight, worth = 1 + i * i % 97, 1 + i * i * i % 89
  for room = 1, size + 1 do
    local without = best[i][room]
    best[i + 1][room] = room > weight and math.max(without, best[i][room - weight] + worth) or without
  end
end
print(best[1001][size + 1])

local n, places = tonumber(arg[1]), {}
for i = 1, 2 * n do places[i] = 0 end

local function place(k)
  if k == 0 then return 1 end
  local count = 0
  for i = 1, 2 * n - k - 1 do
    if places[i] == 0 and places[i + k + 1] == 0 then
      places[i], places[i + k + 1] = k, k
      count = count + place(k - 1)
      places[i], places[i + k + 1] = 0, 0
    end
  end
  return count
end

print(place(n))

---@class shop.Item
---@field id string
---@field name string
---@field price integer
---@field icon string?
---@field text string?

local catalog = {
  ---@type shop.Item[]
  items = dlmp.setting("catalog"),
  ---@type table<string, shop.Item>
  by_id = {},
}

for i, item in ipairs(catalog.items) do
  local where = "item " .. i .. " of the setting catalog "
  if type(item) ~= "table" or type(item.id) ~= "string" or #item.id > 32 or type(item.name) ~= "string" then
    error(where .. "needs an id of up to 32 characters, and a name")
  elseif type(item.price) ~= "number" or item.price % 1 ~= 0 or item.price < 1 or item.price > 1e12 then
    error(where .. "needs a whole price from 1 to 1e12")
  elseif catalog.by_id[item.id] then
    error(where .. "has the id of an earlier one")
  end
  catalog.by_id[item.id] = item
end

return catalog

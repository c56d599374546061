local arsenal = dlmp.import("arsenal")

---@class shop.Item
---@field id string
---@field name string
---@field price integer
---@field icon string?
---@field text string?
---@field weapon string?
---@field rounds integer? that come with the weapon
---@field magazines integer? for the weapon in hand
---@field armour integer?
---@field vehicle string? a model
---@field kind "weapon"|"magazines"|"armour"|"vehicle"|"keepsake" worked out from the above

local catalog = {
  ---@type shop.Item[]
  items = dlmp.setting("catalog"),
  ---@type table<string, shop.Item>
  by_id = {},
}

---@param value any
---@return boolean
local function is_count(value)
  return type(value) == "number" and value % 1 == 0 and value >= 1 and value <= 10000
end

---@param item shop.Item
---@return string? problem
local function classify(item)
  item.kind = "keepsake"
  for _, kind in ipairs({ "weapon", "magazines", "armour", "vehicle" }) do
    if item[kind] ~= nil and item.kind ~= "keepsake" then
      return "has both " .. item.kind .. " and " .. kind
    end
    item.kind = item[kind] ~= nil and kind or item.kind
  end
  if item.kind == "weapon" and (type(item.weapon) ~= "string" or not dlmp.weapons.info(item.weapon)) then
    return "needs a weapon, one of: " .. table.concat(dlmp.weapons.all(), ", ")
  elseif item.kind == "vehicle" and not arsenal.has_model(item.vehicle) then
    return "needs a vehicle that is one of arsenal's models"
  end
  for _, key in ipairs({ "rounds", "magazines", "armour" }) do
    if item[key] ~= nil and not is_count(item[key]) then
      return "needs " .. key .. " to be a whole number from 1 to 10000"
    end
  end
end

for i, item in ipairs(catalog.items) do
  local where = "item " .. i .. " of the setting catalog "
  if type(item) ~= "table" or type(item.id) ~= "string" or #item.id > 32 or type(item.name) ~= "string" then
    error(where .. "needs an id of up to 32 characters, and a name")
  elseif type(item.price) ~= "number" or item.price % 1 ~= 0 or item.price < 1 or item.price > 1e12 then
    error(where .. "needs a whole price from 1 to 1e12")
  elseif catalog.by_id[item.id] then
    error(where .. "has the id of an earlier one")
  end
  local problem = classify(item)
  if problem then
    error(where .. problem)
  end
  catalog.by_id[item.id] = item
end

return catalog

-- The palette of things to place, and the form with the exact numbers of one.
---The material and colour that each author last chose.
---@type table<dlmp.Player, {material: string, color: string}>
local finishes = {}

---@param kind string
---@return string[]
local function looks_of(kind)
  if kind == "object" then
    return dlmp.editor.catalog().shapes
  elseif kind == "vehicle" then
    return dlmp.vehicles.models()
  elseif kind ~= "pickup" then
    return {}
  end
  local kinds = { unpack(dlmp.setting("pickups")) }
  for _, weapon in ipairs(dlmp.weapons.all()) do
    kinds[#kinds + 1] = weapon
  end
  return kinds
end

---@param list string[]
---@param wanted string?
local function has(list, wanted)
  for _, item in ipairs(list) do
    if item == wanted then
      return true
    end
  end
  return false
end

---@param form table
---@return table? errors
local function check_finish(form)
  if form.material and not has(dlmp.editor.catalog().materials, form.material) then
    return { material = "Choose a material from the list." }
  elseif form.color and not form.color:match("^#%x%x%x%x%x%x$") then
    return { color = "Enter a colour such as #ff8800." }
  end
end

---@param title string
---@param kind string
local function shelf(title, kind)
  local items = {}
  for i, look in ipairs(looks_of(kind)) do
    items[i] = { id = kind .. ":" .. look, label = look }
  end
  return { title = title, items = items }
end

dlmp.actions.on("palette", function(player)
  local finish = finishes[player] or { material = "plain", color = dlmp.setting("colors")[1] }
  local shelves = { shelf("Objects", "object"), shelf("Pickups", "pickup"), shelf("Vehicles", "vehicle") }
  shelves[#shelves + 1] = { title = "Players", items = { { id = "spawn_point:", label = "Spawn point" } } }
  dlmp.views.open(player, "palette", {
    shelves = shelves, materials = dlmp.editor.catalog().materials,
    colors = dlmp.setting("colors"), material = finish.material, color = finish.color,
  })
end)

dlmp.views.on("palette", "take", function(player, form)
  local kind, look = form.item:match("^(.-):(.*)$")
  local errors = check_finish(form)
  if errors then
    return { errors = errors }
  elseif kind ~= "spawn_point" and not has(looks_of(kind), look) then
    return { error = "That is not in the palette." }
  end
  finishes[player] = { material = form.material, color = form.color }
  dlmp.editor.hold(player, kind, { look = look, material = form.material, color = form.color })
  return { close = true }
end)

dlmp.events.on("player_left", function(player) finishes[player] = nil end)

local ROWS = {
  { "position", "Position in metres" }, { "size", "Size in metres" }, { "rotation", "Rotation in degrees" },
}

---The axes of a property that can be typed. What is held has no position yet,
---a ring is round, and only an object tilts.
---@param state dlmp.EditorState
---@param property string
---@return string[]
local function axes_of(state, property)
  local thing = state.held or state.selected or {}
  if not thing[property] or (property == "position" and state.held) then
    return {}
  elseif property == "position" or thing.kind == "object" then
    return { "x", "y", "z" }
  end
  return property == "size" and { "x", "z" } or { "z" }
end

dlmp.actions.on("properties", function(player)
  local state = dlmp.editor.state(player)
  local thing = state and (state.held or state.selected)
  if not state or not thing then
    dlmp.chat.tell(player, "Select something first.")
    return
  end
  local rows = {}
  for _, row in ipairs(ROWS) do
    local fields = {}
    for i, axis in ipairs(axes_of(state, row[1])) do
      fields[i] = { name = row[1] .. "_" .. axis, axis = axis:upper(), value = thing[row[1]][axis] }
    end
    rows[#rows + 1] = #fields > 0 and { label = row[2], fields = fields } or nil
  end
  local looks = looks_of(thing.kind)
  looks[#looks + 1] = thing.kind ~= "ring" and not has(looks, thing.look) and thing.look or nil
  dlmp.views.open(player, "properties", {
    thing = thing, rows = rows, looks = looks, materials = dlmp.editor.catalog().materials,
  })
end)

dlmp.views.on("properties", "apply", function(player, form)
  local state = dlmp.editor.state(player)
  local thing = state and (state.held or state.selected)
  local errors = check_finish(form)
  if errors then
    return { errors = errors }
  elseif not thing then
    return { error = "That is no longer in the map." }
  elseif form.look and form.look ~= thing.look and not has(looks_of(thing.kind), form.look) then
    return { errors = { look = "Choose one from the list." } }
  end
  local changes = {
    look = form.look, material = form.material, color = form.color, respawn = form.respawn, solid = form.solid,
  }
  for _, row in ipairs(ROWS) do
    local triple = thing[row[1]]
    for axis, value in pairs(triple or {}) do
      triple[axis] = form[row[1] .. "_" .. axis] or value
    end
    changes[row[1]] = triple
  end
  dlmp.editor.change(player, changes)
  return { close = true }
end)

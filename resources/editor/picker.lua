-- The picker: a new game of any type, the draft's name and options, and the map's courses.
local MOST_OPTIONS = 12

---@param option table
---@return table[]? choices
local function choices_of(option)
  if type(option.value) == "boolean" then
    return { { value = "true", label = "Yes" }, { value = "false", label = "No" } }
  elseif option.key == "vehicle" and type(option.value) == "string" then
    local choices, known = { { value = "", label = "On foot" } }, option.value == ""
    for _, model in ipairs(dlmp.vehicles.models()) do
      choices[#choices + 1] = { value = model, label = model }
      known = known or model == option.value
    end
    choices[#choices + 1] = not known and { value = option.value, label = option.value } or nil
    return choices
  end
end

---@param player dlmp.Player
local function show(player)
  local state = dlmp.editor.state(player)
  if not state then
    return
  end
  local fields = {}
  for i, option in ipairs(state.draft and state.draft.options or {}) do
    fields[i] = i <= MOST_OPTIONS and {
      name = "option_" .. i, label = option.label, value = tostring(option.value),
      number = option.min ~= nil, choices = choices_of(option),
    } or nil
  end
  dlmp.views.open(player, "picker", {
    types = dlmp.games.types(), courses = dlmp.editor.catalog().games, draft = state.draft, fields = fields,
  })
end

dlmp.actions.on("interact", show)

dlmp.events.on("editor_changed", function(player)
  if dlmp.views.is_open(player, "picker") then
    show(player)
  end
end)

dlmp.views.on("picker", "begin", function(player, form)
  dlmp.editor.begin(player, form.type)
  return { close = true }
end)

dlmp.views.on("picker", "reopen", function(player, form) dlmp.editor.reopen(player, form.id) end)
dlmp.views.on("picker", "delete", function(player, form) dlmp.editor.delete_game(player, form.id) end)
dlmp.views.on("picker", "discard", function(player) dlmp.editor.act(player, "discard") end)

---Returns what was typed as the type that an option has. What is no number stays text, for the core to refuse.
---@param typed string
---@param option table
local function value_of(typed, option)
  if type(option.value) == "boolean" then
    return typed == "true"
  end
  local number = option.min and tonumber(typed)
  return number and math.abs(number) < math.huge and number or typed
end

dlmp.views.on("picker", "configure", function(player, form)
  local state = dlmp.editor.state(player)
  local options, field_of = {}, { name = "name" }
  for i, option in ipairs(state and state.draft and state.draft.options or {}) do
    if i <= MOST_OPTIONS then
      field_of[option.key] = "option_" .. i
      options[option.key] = value_of(form["option_" .. i] or "", option)
    end
  end
  local key, problem = next(dlmp.editor.configure(player, form.name or "", options) or {})
  if key then
    return { errors = { [field_of[key]] = "This " .. problem .. "." } }
  elseif form.publish then
    dlmp.editor.act(player, "publish")
  end
  return { close = true }
end)

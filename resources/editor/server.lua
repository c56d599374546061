-- The keys and the help. The core keeps each author's work, and checks the permission at every act.
local SLOTS = 9
local ONCE = { "use", "cancel", "grab", "copy", "delete", "axis", "snap", "undo", "redo" }
local REPEATING = { "turn_left", "turn_right", "grow", "shrink", "push", "pull", "left", "right", "raise", "lower" }
local REPEAT_AFTER, REPEAT_EVERY = 0.4, 0.1

---Each player whose editor is open.
---@type table<dlmp.Player, {keys: boolean, repeating: table?}>
local authors = {}

---Makes a player's keys and views agree with the core.
---@param player dlmp.Player
local function refresh(player)
  local state = dlmp.editor.state(player)
  if state then
    if not authors[player] then
      authors[player] = { keys = true }
      dlmp.actions.push_context(player, "editor")
    end
    dlmp.views.open(player, "help", {
      keys = authors[player].keys, draft = state.draft, thing = state.held or state.selected,
      holding = state.held ~= nil, grid = state.grid, axis = state.axis, saving = state.saving,
    })
  elseif authors[player] then
    authors[player] = nil
    dlmp.actions.pop_context(player, "editor")
    for _, view in ipairs({ "help", "picker", "palette", "properties" }) do
      dlmp.views.close(player, view)
    end
  end
end

---@param player dlmp.Player
local function toggle(player)
  if dlmp.editor.state(player) then
    dlmp.editor.close(player)
  else
    dlmp.editor.open(player)
  end
  refresh(player)
end

dlmp.actions.on("toggle", toggle)
dlmp.commands.add("editor", { help = "Open or leave the map editor.", permission = "maps.edit" }, toggle)
dlmp.events.on("editor_changed", refresh)
dlmp.events.on("player_left", function(player) authors[player] = nil end)

dlmp.actions.on("help", function(player)
  if authors[player] then
    authors[player].keys = not authors[player].keys
    refresh(player)
  end
end)

for slot = 1, SLOTS do
  dlmp.actions.on("slot_" .. slot, function(player) dlmp.editor.mark(player, slot) end)
end

for _, act in ipairs(ONCE) do
  dlmp.actions.on(act, function(player) dlmp.editor.act(player, act) end)
end
dlmp.actions.on("use_too", function(player) dlmp.editor.act(player, "use") end)
dlmp.actions.on("cancel_too", function(player) dlmp.editor.act(player, "cancel") end)

---Repeats a press while its key is down. It skips a beat while the map is being saved,
---so that nothing moves on after the release.
---@param player dlmp.Player
---@param press {act: string}
local function again(player, press)
  local state = authors[player] and authors[player].repeating == press and dlmp.editor.state(player)
  if state and (state.held or state.selected) then
    if not state.saving then
      dlmp.editor.act(player, press.act)
    end
    dlmp.timers.after(REPEAT_EVERY, function() again(player, press) end)
  end
end

for _, act in ipairs(REPEATING) do
  dlmp.actions.on(act, function(player)
    local press = { act = act }
    dlmp.editor.act(player, act)
    if authors[player] then
      authors[player].repeating = press
      dlmp.timers.after(REPEAT_AFTER, function() again(player, press) end)
    end
  end)
  dlmp.actions.on_release(act, function(player)
    local author = authors[player]
    if author and author.repeating and author.repeating.act == act then
      author.repeating = nil
    end
  end)
end

local test = dlmp.test

---Joins with the permission, and opens the editor over the town's square.
local function author(name)
  if not test.console("resources"):match("freeroam%s+running") then
    test.console("start freeroam")
  end
  local player = test.join(name, { permissions = { "maps.edit" } })
  test.place(player, 0, -10, 0)
  test.press(player, "toggle")
  test.read(player)
  return player
end

local function press(player, ...)
  for _, action in ipairs({ ... }) do
    test.press(player, action)
    test.advance(0.2)
  end
end

local function pick(player, action, form)
  press(player, "interact")
  local errors = test.submit(player, "picker", action, form)
  test.advance(0.2)
  return errors
end

test.case("a player without the permission is told so, and gets no keys", function()
  local player = test.join("Guest")
  press(player, "toggle", "interact")
  test.contains(test.read(player), "maps.edit")
  test.equal({ test.is_open(player, "help"), test.is_open(player, "picker") }, { false, false })
end)

test.case("a race is laid out with the keys, kept while incomplete, and published on leaving", function()
  local ada = author("Ada")
  pick(ada, "begin", { type = "race" })
  press(ada, "slot_1", "slot_2", "slot_2", "slot_2", "undo", "toggle")
  test.contains(test.read(ada), "It still needs: Finish. Your draft is kept.")
  test.equal(test.is_open(ada, "help"), false)
  press(ada, "toggle")
  test.contains(test.text(ada, "help"), "Start placed slot_1 Checkpoint 2 slot_2 Finish missing")
  local form = { name = "<b>Dash</b>", option_1 = "car", option_2 = "many", option_3 = "60" }
  test.equal(pick(ada, "configure", form), { option_2 = "This must be a whole number from 1 to 100." })
  form.option_2 = "3"
  test.equal(pick(ada, "configure", form), nil)
  press(ada, "slot_3", "toggle")
  test.contains(test.read(ada), "Published <b>Dash</b>.")

  press(ada, "toggle", "interact")
  local id = test.html(ada, "picker"):match('value="([^"]+)" class="small" aria%-label="Change &lt;b&gt;Dash')
  pick(ada, "reopen", { id = id })
  test.contains(test.html(ada, "picker"), 'name="option_2" value="3"')
  pick(ada, "delete", { id = id })
  test.lacks(test.text(ada, "picker"), "Dash")
  press(ada, "undo")
  test.contains(test.text(ada, "picker"), "<b>Dash</b>")
end)

test.case("what comes from the palette is placed, changed and seen by others", function()
  local ada = author("Ada")
  local bo = test.join("Bo")
  local vehicles = #test.vehicles(bo)
  press(ada, "palette")
  local form = { item = "vehicle:tank", material = "wood", color = "#ff0000" }
  test.equal(test.submit(ada, "palette", "take", form), { [""] = "That is not in the palette." })
  form.item = "vehicle:truck"
  test.submit(ada, "palette", "take", form)
  press(ada, "use")
  test.equal(#test.vehicles(bo), vehicles + 1)
  press(ada, "undo", "palette")
  test.equal(#test.vehicles(bo), vehicles)

  form.item = "object:box"
  test.submit(ada, "palette", "take", form)
  press(ada, "use", "cancel", "properties")
  test.equal(test.submit(ada, "properties", "apply", { color = "red" }), { color = "Enter a colour such as #ff8800." })
  test.submit(ada, "properties", "apply", { position_x = 7, size_z = 5, solid = true })
  press(ada, "turn_left")
  test.contains(test.text(ada, "help"), "2 × 2 × 5 m turned 15°")
  test.hold(ada, "right")
  test.advance(0.75)
  test.release(ada, "right")
  test.advance(1)
  test.contains(test.text(ada, "help"), "At 9.5, -10,")
end)

local function latest_notes()
  -- This waits for the database. The server runs on meanwhile.
  return dlmp.db.query("SELECT id, name, text FROM notes ORDER BY number DESC LIMIT 5")
end

---@param player dlmp.Player
local function open(player)
  local notes = latest_notes()
  if dlmp.players.is_online(player) then -- the player may have left during the wait
    dlmp.views.open(player, "main", { title = dlmp.setting("title"), notes = notes })
  end
end

dlmp.actions.on("open", open)
dlmp.commands.add(dlmp.resource(), { help = "Open the guest book." }, open)

dlmp.views.on("main", "sign", function(player, form, action_id)
  if dlmp.players.is_muted(player) then -- the core holds back only chat
    return { errors = { text = "You are muted." } }
  end
  -- A client that tries again sends the same action_id, so the note is stored once.
  dlmp.db.exec(
    "INSERT INTO notes (id, account, name, text) VALUES (?, ?, ?, ?) ON CONFLICT (id) DO NOTHING",
    action_id, dlmp.players.account(player), dlmp.players.name(player), form.text
  )
  local notes = latest_notes()
  for _, viewer in ipairs(dlmp.views.viewers("main")) do
    dlmp.views.update(viewer, "main", { notes = notes })
  end
end)

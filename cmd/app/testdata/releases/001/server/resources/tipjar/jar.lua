local jar = {}

---@return {tips: table[], total: integer}
function jar.state()
  return {
    tips = dlmp.db.query("SELECT name, amount FROM tips ORDER BY amount DESC"),
    total = dlmp.db.one("SELECT COALESCE(SUM(amount), 0) AS total FROM tips").total,
  }
end

---@return {name: string, form: string, seal: string}
function jar.largest()
  return dlmp.db.one("SELECT name, form, seal FROM tips ORDER BY amount DESC")
end

---@param id string
---@param account string
---@param name string
---@param form table<string, any>
function jar.add(id, account, name, form)
  dlmp.db.transaction(function()
    dlmp.db.exec("INSERT INTO tips VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO NOTHING",
      id, account, name, form.amount, dlmp.json.encode(form), dlmp.db.bytes("\0\255"))
  end)
end

return jar

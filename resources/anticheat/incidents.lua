-- The stored incidents. They are written in batches, so that a flood of them costs one transaction at a time.
local incidents = {}

-- So that one player cannot push the evidence against others out.
local MAX_PER_ACCOUNT = 200
-- Past this, only kicks join a batch.
local MAX_BATCH = 100
local DAY = 24 * 60 * 60

---@class anticheat.Incident
---@field at integer
---@field account string
---@field name string
---@field kind string
---@field points number
---@field score number
---@field kicked boolean
---@field evidence table<string, string|number>

---@class anticheat.Filter
---@field text string part of a name, or a whole account id
---@field kind string
---@field kicks boolean?
---@field account string?
---@field before integer? the number below which to list

---@type anticheat.Incident[]
local batch = {}

---Rises with each change to what is stored.
incidents.version = 0

---@param incident anticheat.Incident
function incidents.add(incident)
  if #batch < MAX_BATCH or incident.kicked then
    batch[#batch + 1] = incident
  end
end

---@param written anticheat.Incident[]
local function write(written)
  local accounts = {}
  for _, it in ipairs(written) do
    accounts[it.account] = true
    dlmp.db.exec([[INSERT INTO incidents (at, account, name, folded, kind, points, score, kicked, evidence)
      VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)]], it.at, it.account, it.name, it.name:lower(), it.kind,
      it.points, it.score, it.kicked and 1 or 0, dlmp.json.encode(it.evidence))
  end
  for account in pairs(accounts) do
    dlmp.db.exec([[DELETE FROM incidents WHERE account = ? AND number <=
      (SELECT number FROM incidents WHERE account = ? ORDER BY number DESC LIMIT 1 OFFSET ?)]],
      account, account, MAX_PER_ACCOUNT)
  end
  dlmp.db.exec("DELETE FROM incidents WHERE number <= (SELECT number FROM incidents ORDER BY 1 DESC LIMIT 1 OFFSET ?)",
    math.floor(dlmp.setting("keep_incidents")))
end

---Stores what has been added.
function incidents.flush()
  local written = batch
  if #written > 0 then
    batch = {}
    dlmp.db.transaction(function() write(written) end)
    incidents.version = incidents.version + 1
  end
end

function incidents.expire()
  dlmp.db.exec("DELETE FROM incidents WHERE at < ?", dlmp.time.unix() - math.floor(dlmp.setting("keep_days") * DAY))
  incidents.version = incidents.version + 1
end

---@param account string
function incidents.erase(account)
  for i = #batch, 1, -1 do
    if batch[i].account == account then
      table.remove(batch, i)
    end
  end
  dlmp.db.exec("DELETE FROM incidents WHERE account = ?", account)
  incidents.version = incidents.version + 1
end

---Returns rows, the newest first.
---@param filter anticheat.Filter
---@param limit integer
---@return table<string, any>[]
function incidents.find(filter, limit)
  local conditions, values = { "1 = 1" }, {}
  local function where(wanted, condition, ...)
    if wanted then
      conditions[#conditions + 1] = condition
      for _, value in ipairs({ ... }) do
        values[#values + 1] = value
      end
    end
  end
  local pattern = "%" .. filter.text:lower():gsub("[!%%_]", "!%0") .. "%"
  where(filter.text ~= "", "(account = ? OR folded LIKE ? ESCAPE '!')", filter.text, pattern)
  where(filter.kind ~= "", "kind = ?", filter.kind)
  where(filter.kicks, "kicked = 1")
  where(filter.account, "account = ?", filter.account)
  where(filter.before, "number < ?", filter.before)
  values[#values + 1] = limit
  return dlmp.db.query("SELECT * FROM incidents WHERE " .. table.concat(conditions, " AND ")
    .. " ORDER BY number DESC LIMIT ?", unpack(values))
end

---Sums up the last day for each account that had an incident in it, the latest first.
---@param limit integer
---@return table<string, any>[]
function incidents.by_account(limit)
  return dlmp.db.query([[SELECT sums.*, name, at FROM
      (SELECT account, COUNT(*) AS incidents, SUM(kicked) AS kicks, MAX(score) AS peak, MAX(number) AS latest
        FROM incidents WHERE at >= ? GROUP BY account) AS sums
    JOIN incidents ON number = latest ORDER BY latest DESC LIMIT ?]], dlmp.time.unix() - DAY, limit)
end

return incidents

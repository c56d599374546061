dlmp.events.on("session_started", function(player)
  dlmp.views.open(player, "welcome", dlmp.server.info())
  dlmp.auth.request_login(player)
end)

-- The core has verified the login by now. A server's own rules about who may play belong here.
dlmp.events.on("login_verified", function(player)
  dlmp.auth.admit(player)
end)

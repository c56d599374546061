package link

// The permissions that Downlink itself checks. Resources may check any other name.
const (
	PlayersView      = "players.view"
	PlayersAddresses = "players.addresses"
	PlayersNote      = "players.note"
	PlayersWarn      = "players.warn"
	PlayersMute      = "players.mute"
	PlayersKick      = "players.kick"
	PlayersBan       = "players.ban"
	PlayersAllow     = "players.allow"
	PlayersControl   = "players.control"
	WorldControl     = "world.control"
	MapsEdit         = "maps.edit"
	AccountsReset    = "accounts.reset"
	ServerView       = "server.view"
	ServerAnnounce   = "server.announce"
	ServerRestart    = "server.restart"
	ServerConfigure  = "server.configure"
	ServerConsole    = "server.console"
	ResourcesView    = "resources.view"
	ResourcesControl = "resources.control"
	StaffManage      = "staff.manage"
	AuditView        = "audit.view"
	SiteManage       = "site.manage"
)

// Permission is a name and what it allows.
type Permission struct {
	Name   string `json:"name"`
	Allows string `json:"allows"`
}

// QueryPermissions takes nothing, and gives a [Permission] for each that a game server's running resources ask for.
const QueryPermissions = "permissions"

// Permissions describes the constants above, in the order in which to show them.
var Permissions = []Permission{
	{PlayersView, "See players, their records and the live map"},
	{PlayersAddresses, "See and search players' IP addresses"},
	{PlayersNote, "Write notes on players"},
	{PlayersWarn, "Warn players"},
	{PlayersMute, "Mute players' chat and voice"},
	{PlayersKick, "Kick players"},
	{PlayersBan, "Ban players and lift bans"},
	{PlayersAllow, "Edit the allow-list"},
	{PlayersControl, "Heal, arm, disarm, kill, freeze and teleport players from the console"},
	{WorldControl, "Set the time and weather, and create, repair and remove vehicles from the console"},
	{MapsEdit, "Edit the map in the game, and download, upload and revert it"},
	{AccountsReset, "Issue links that reset an account's credentials"},
	{ServerView, "See the dashboard's charts and warnings"},
	{ServerAnnounce, "Make announcements"},
	{ServerRestart, "Restart a game server, now or on a schedule"},
	{ServerConfigure, "Change a game server's name, message of the day, player limit, view distance and which resources start"},
	{ServerConsole, "Read the log and open the console, where each command needs its own permission"},
	{ResourcesView, "See resources, their costs and their errors"},
	{ResourcesControl, "Start, stop and restart resources"},
	{StaffManage, "Edit roles and give them out, within one's own permissions"},
	{AuditView, "Read and export the audit log"},
	{SiteManage, "Change the site's settings, and add and remove game servers"},
}

package script

import "dlmp/gameserver/script/binding"

var accountDeletedEvent = coreEvent{
	name: "account_deleted", params: fields{{Name: "account", Type: binding.String}},
	doc: "An account was deleted, perhaps while this resource or the server was stopped. Erase what you keep about it. " +
		"The event [comes again](resources.md#deleted-accounts) until every handler has ended without an error.",
}

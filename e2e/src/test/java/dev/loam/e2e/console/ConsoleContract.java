package dev.loam.e2e.console;

/** What the console does in any browser, and behind any proxy. */
interface ConsoleContract
    extends SignInContract,
        BrowsingContract,
        EditingContract,
        RepliesContract,
        QueryLineContract,
        MonitoringContract,
        TableContract,
        JobsContract,
        HistoryViewContract {}

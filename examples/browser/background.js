chrome.action.onClicked.addListener(() => chrome.tabs.create({ url: "playground.html" }));

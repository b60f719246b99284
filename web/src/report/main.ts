const listing = document.createElement("pre");
listing.textContent = document.getElementById("data")?.textContent ?? "";
document.body.append(listing);

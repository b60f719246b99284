// Steers a robot away from the nearer wall, with java.net.http. The JDK reads no JSON, so this
// picks values out by pattern; use Jackson or Gson for more.
//
//   HEBBD_TOKEN=$(hebbd token) java Drive.java
import java.net.URI;
import java.net.http.*;
import java.util.regex.Pattern;

class Drive {
  static final String URL =
      System.getenv().getOrDefault("HEBBD_URL", "http://127.0.0.1:4322").replaceAll("/$", "");
  static final HttpClient HTTP = HttpClient.newHttpClient();

  static String call(String method, String params) throws Exception {
    var body = "{'jsonrpc': '2.0', 'id': 1, 'method': '" + method + "', 'params': " + params + "}";
    var request = HttpRequest.newBuilder(URI.create(URL + "/rpc"))
        .header("Authorization", "Bearer " + System.getenv("HEBBD_TOKEN"))
        .POST(HttpRequest.BodyPublishers.ofString(body.replace('\'', '"')));
    return HTTP.send(request.build(), HttpResponse.BodyHandlers.ofString()).body();
  }

  static String member(String reply, String name) {
    var match = Pattern.compile('"' + name + "\":(?:\\[(.*?)]|\"?(\\w+))").matcher(reply);
    if (!match.find()) throw new IllegalStateException(reply);
    return match.group(1) != null ? match.group(1) : match.group(2);
  }

  public static void main(String[] arguments) throws Exception {
    var state = call("session.create", "{'world': 'maze', 'controller': 'client', 'seed': 1}");
    var session = member(state, "session");
    for (int step = 0; step < 25; step++) {
      // The rangefinders run from left to right, and rise as a wall nears.
      var seen = member(state, "observation").split(",");
      var turn = Double.parseDouble(seen[7]) - Double.parseDouble(seen[3]);
      var params = "{'session': '" + session + "', 'ticks': 4, 'action': " + turn + "}";
      state = call("session.step", params);
    }
    System.out.printf("Drove %s ticks: %s/#session=%s%n", member(state, "tick"), URL, session);
  }
}

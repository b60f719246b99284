// Steers a robot away from the nearer wall, with java.net.http. The JDK reads no JSON, so this
// picks values out by pattern; use Jackson or Gson for more.
//
//   HEBBD_TOKEN=$(hebbd token) java Drive.java
//
// Set MAP to hard-maze or kheperax-standard for a robot that takes two numbers.
import java.net.URI;
import java.net.http.*;
import java.util.Arrays;
import java.util.regex.Pattern;

class Drive {
  static final String URL =
      System.getenv().getOrDefault("HEBBD_URL", "http://127.0.0.1:4322").replaceAll("/$", "");
  static final String MAP = System.getenv().getOrDefault("MAP", "two-detours");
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

  // The rangefinders run from left to right.
  static double[] steer(double[] seen) {
    switch (MAP) {
      case "medium-maze":
      case "hard-maze":
        return new double[] {seen[1] - seen[3], 1}; // turn and speed, from distances
      case "kheperax-standard":
        return new double[] {seen[2], seen[0]}; // the left and right wheels, from distances
      default:
        return new double[] {seen[7] - seen[3]}; // the turn; these rise as a wall nears
    }
  }

  public static void main(String[] arguments) throws Exception {
    var create = "{'world': 'maze', 'controller': 'client', 'map': '" + MAP + "', 'seed': 1}";
    var state = call("session.create", create);
    var session = member(state, "session");
    for (int step = 0; step < 25; step++) {
      var readings = Arrays.stream(member(state, "observation").split(","));
      var action = Arrays.toString(steer(readings.mapToDouble(Double::parseDouble).toArray()));
      var params = "{'session': '" + session + "', 'ticks': 4, 'action': " + action + "}";
      state = call("session.step", params);
    }
    System.out.printf("Drove %s ticks: %s/#session=%s%n", member(state, "tick"), URL, session);
  }
}

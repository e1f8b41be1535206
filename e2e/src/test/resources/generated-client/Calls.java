import java.util.List;
import java.util.Map;
import org.openapitools.client.ApiClient;
import org.openapitools.client.api.DefaultApi;
import org.openapitools.client.model.ChangeLockRequest;
import org.openapitools.client.model.Operation;
import org.openapitools.client.model.TransactionRequest;

/** Uses each route that takes a key. Its arguments are the server's URL and token, and the key. */
public class Calls {
  public static void main(String[] words) throws Exception {
    ApiClient client = new ApiClient();
    client.updateBaseUri(words[0]);
    client.setRequestInterceptor(request -> request.header("Authorization", "Bearer " + words[1]));
    DefaultApi api = new DefaultApi(client);
    List<String> key = List.of(words).subList(2, words.length);

    api.putValue(Map.of("legs", 8), key, null, null, null, null, null, null, null);
    api.mergeValue(Map.of("ink", true), key, null, null, null, null, null);
    System.out.println(api.getValue(key, null, null, null, null, null, null, null, null, null, null));
    System.out.println(api.getValue(List.of(), null, null, true, null, null, null, null, null, null, null));

    List<String> lock = key.subList(1, key.size());
    String id = api.changeLock(null, null, null, null, lock, new ChangeLockRequest()).getId();
    System.out.println(api.listLocks(lock).getLocks().get(0).getKey().equals(lock));
    api.changeLock(true, null, null, null, lock, new ChangeLockRequest().id(id));
    api.changeLock(null, true, null, null, lock, new ChangeLockRequest().id(id));

    Long revision = api.publish("hello", null, key).getRevision();
    System.out.println(revision > 0);

    Operation put = new Operation().op(Operation.OpEnum.PUT).key(List.of("done")).value(true);
    api.transaction(new TransactionRequest().operations(List.of(put)), null, null, null);
  }
}

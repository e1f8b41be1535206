import java.util.List;
import java.util.Map;
import org.openapitools.client.ApiClient;
import org.openapitools.client.api.DefaultApi;
import org.openapitools.client.api.DefaultApi.APIChangeLockRequest;
import org.openapitools.client.api.DefaultApi.APIGetValueRequest;
import org.openapitools.client.api.DefaultApi.APIListLocksRequest;
import org.openapitools.client.api.DefaultApi.APIMergeValueRequest;
import org.openapitools.client.api.DefaultApi.APIPublishRequest;
import org.openapitools.client.api.DefaultApi.APIPutValueRequest;
import org.openapitools.client.api.DefaultApi.APITransactionRequest;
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

    api.putValue(APIPutValueRequest.newBuilder().key(key).body(Map.of("legs", 8)).build());
    api.mergeValue(APIMergeValueRequest.newBuilder().key(key).body(Map.of("ink", true)).build());
    System.out.println(api.getValue(APIGetValueRequest.newBuilder().key(key).build()));
    System.out.println(api.getValue(APIGetValueRequest.newBuilder().keys(true).build()));

    List<String> lock = key.subList(1, key.size());
    ChangeLockRequest holder = new ChangeLockRequest();
    holder.id(api.changeLock(change(lock, holder).build()).getId());
    APIListLocksRequest listing = APIListLocksRequest.newBuilder().key(lock).build();
    System.out.println(api.listLocks(listing).getLocks().get(0).getKey().equals(lock));
    api.changeLock(change(lock, holder).renew(true).build());
    api.changeLock(change(lock, holder).finish(true).build());

    APIPublishRequest message = APIPublishRequest.newBuilder().key(key).body("hello").build();
    System.out.println(api.publish(message).getRevision() > 0);

    Operation put = new Operation().op(Operation.OpEnum.PUT).key(List.of("done")).value(true);
    TransactionRequest commit = new TransactionRequest().operations(List.of(put));
    api.transaction(APITransactionRequest.newBuilder().transactionRequest(commit).build());
  }

  private static APIChangeLockRequest.Builder change(List<String> lock, ChangeLockRequest body) {
    return APIChangeLockRequest.newBuilder().key(lock).changeLockRequest(body);
  }
}

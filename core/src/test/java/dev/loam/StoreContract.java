package dev.loam;

import org.junit.jupiter.api.Nested;

/** What every store does, wherever it lives. Each kind of store extends this. */
public abstract class StoreContract {
  /** Opens one more handle on this test's store, which starts out empty. */
  protected abstract Store open() throws Exception;

  @Nested
  class Data extends DataContract {
    @Override
    protected Store open() throws Exception {
      return StoreContract.this.open();
    }
  }

  @Nested
  class Finding extends FindContract {
    @Override
    protected Store open() throws Exception {
      return StoreContract.this.open();
    }
  }

  @Nested
  class Rewinding extends HistoryContract {
    @Override
    protected Store open() throws Exception {
      return StoreContract.this.open();
    }
  }

  @Nested
  class Lists extends ListsContract {
    @Override
    protected Store open() throws Exception {
      return StoreContract.this.open();
    }
  }

  @Nested
  class Moves extends MovesContract {
    @Override
    protected Store open() throws Exception {
      return StoreContract.this.open();
    }
  }

  @Nested
  class Queues extends QueuesContract {
    @Override
    protected Store open() throws Exception {
      return StoreContract.this.open();
    }
  }

  @Nested
  class References extends ReferencesContract {
    @Override
    protected Store open() throws Exception {
      return StoreContract.this.open();
    }
  }

  @Nested
  class Transactions extends TransactionsContract {
    @Override
    protected Store open() throws Exception {
      return StoreContract.this.open();
    }
  }

  @Nested
  class Lifetimes extends LifetimesContract {
    @Override
    protected Store open() throws Exception {
      return StoreContract.this.open();
    }
  }

  @Nested
  class Watching extends WatchingContract {
    @Override
    protected Store open() throws Exception {
      return StoreContract.this.open();
    }
  }
}

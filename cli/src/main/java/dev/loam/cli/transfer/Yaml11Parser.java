package dev.loam.cli.transfer;

import static java.util.Objects.requireNonNullElse;

import dev.loam.cli.transfer.YamlToken.Kind;
import java.io.Reader;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.events.AliasEvent;
import org.yaml.snakeyaml.events.CollectionStartEvent;
import org.yaml.snakeyaml.events.NodeEvent;
import org.yaml.snakeyaml.events.ScalarEvent;
import org.yaml.snakeyaml.parser.Parser;
import org.yaml.snakeyaml.parser.ParserImpl;
import org.yaml.snakeyaml.reader.ReaderException;
import org.yaml.snakeyaml.reader.StreamReader;

/** YAML 1.1, by SnakeYAML. */
final class Yaml11Parser extends YamlParser {
  private final StreamReader reader;
  private final Parser parser;

  Yaml11Parser(Reader source) {
    super(source);
    LoaderOptions options = new LoaderOptions();
    options.setCodePointLimit(Integer.MAX_VALUE);
    reader = new StreamReader(text);
    parser = new ParserImpl(reader, options);
  }

  @Override
  Event parse() {
    try {
      var event = parser.getEvent();
      reader.resetDocumentIndex();
      String tag =
          event instanceof CollectionStartEvent start ? requireNonNullElse(start.getTag(), "") : "";
      YamlToken token =
          switch (event.getEventId()) {
            case Scalar -> scalar((ScalarEvent) event);
            case Alias -> YamlToken.alias(((AliasEvent) event).getAnchor());
            case MappingStart -> YamlToken.of(Kind.MAPPING, tag);
            case SequenceStart -> YamlToken.of(Kind.SEQUENCE, tag);
            case MappingEnd, SequenceEnd -> YamlToken.of(Kind.END);
            case DocumentStart -> YamlToken.of(Kind.DOCUMENT);
            case StreamEnd -> YamlToken.of(Kind.STREAM_END);
            default -> YamlToken.of(Kind.OTHER);
          };
      String anchor = event instanceof NodeEvent node ? node.getAnchor() : null;
      return new Event(token, anchor, event.getStartMark().getLine() + 1L);
    } catch (MarkedYAMLException e) {
      throw new Malformed("line " + (e.getProblemMark().getLine() + 1L), e.getProblem());
    } catch (ReaderException e) {
      throw new Malformed("character " + (e.getPosition() + 1), e.getMessage());
    } catch (YAMLException e) {
      throw unplaced(e);
    }
  }

  private static YamlToken scalar(ScalarEvent scalar) {
    String tag = requireNonNullElse(scalar.getTag(), "");
    return new YamlToken(Kind.SCALAR, scalar.getValue(), tag, scalar.isPlain());
  }

  @Override
  int scannerIndex() {
    return reader.getIndex();
  }
}

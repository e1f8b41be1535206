package dev.loam.cli.transfer;

import dev.loam.cli.transfer.YamlToken.Kind;
import java.io.Reader;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.common.Anchor;
import org.snakeyaml.engine.v2.events.AliasEvent;
import org.snakeyaml.engine.v2.events.CollectionStartEvent;
import org.snakeyaml.engine.v2.events.NodeEvent;
import org.snakeyaml.engine.v2.events.ScalarEvent;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.ReaderException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.parser.Parser;
import org.snakeyaml.engine.v2.parser.ParserImpl;
import org.snakeyaml.engine.v2.scanner.StreamReader;

/** YAML 1.2, by SnakeYAML Engine. */
final class Yaml12Parser extends YamlParser {
  private final StreamReader reader;
  private final Parser parser;
  private boolean hasMetBareSeparator;

  Yaml12Parser(Reader source) {
    super(source);
    // The scanner copies a long scalar each time that it fills its buffer, so that is large.
    LoadSettings settings =
        LoadSettings.builder()
            .setBufferSize(BUFFER_CHARACTERS)
            .setCodePointLimit(Integer.MAX_VALUE)
            .build();
    reader = new StreamReader(settings, text);
    parser = new ParserImpl(settings, reader);
  }

  /** Returns whether U+2028 or U+2029 stood outside double quotes, where Ruby writes them bare. */
  boolean hasMetBareSeparator() {
    return hasMetBareSeparator;
  }

  @Override
  Event parse() {
    try {
      var event = parser.next();
      reader.resetDocumentIndex(); // The library's own limit would end a file at 2 GiB.
      String tag = event instanceof CollectionStartEvent start ? start.getTag().orElse("") : "";
      YamlToken token =
          switch (event.getEventId()) {
            case Scalar -> scalar((ScalarEvent) event);
            case Alias -> YamlToken.alias(((AliasEvent) event).getAlias().getValue());
            case MappingStart -> YamlToken.of(Kind.MAPPING, tag);
            case SequenceStart -> YamlToken.of(Kind.SEQUENCE, tag);
            case MappingEnd, SequenceEnd -> YamlToken.of(Kind.END);
            case DocumentStart -> YamlToken.of(Kind.DOCUMENT);
            case StreamEnd -> YamlToken.of(Kind.STREAM_END);
            default -> YamlToken.of(Kind.OTHER);
          };
      String anchor =
          event instanceof NodeEvent node
              ? node.getAnchor().map(Anchor::getValue).orElse(null)
              : null;
      return new Event(token, anchor, event.getStartMark().map(Mark::getLine).orElse(0) + 1L);
    } catch (MarkedYamlEngineException e) {
      long line = e.getProblemMark().map(Mark::getLine).orElse(0) + 1L;
      throw new Malformed("line " + line, e.getProblem());
    } catch (ReaderException e) {
      throw new Malformed("character " + (e.getPosition() + 1), e.getMessage());
    } catch (YamlEngineException e) {
      throw unplaced(e);
    }
  }

  private YamlToken scalar(ScalarEvent scalar) {
    String value = scalar.getValue();
    hasMetBareSeparator |=
        !scalar.isDQuoted() && (value.indexOf(0x2028) >= 0 || value.indexOf(0x2029) >= 0);
    return new YamlToken(Kind.SCALAR, value, scalar.getTag().orElse(""), scalar.isPlain());
  }

  @Override
  int scannerIndex() {
    return reader.getIndex();
  }
}

package io.github.planfacts.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javax.xml.parsers.DocumentBuilderFactory;
import org.apache.commons.lang3.function.Failable;
import org.w3c.dom.Element;
import org.w3c.dom.Node;
import org.w3c.dom.NodeList;

/** Reads a plan's drawing back with an XML parser, so one that is not well-formed fails. */
public final class Drawn {
  private Drawn() {}

  /** Each box as its lines, parted by " | ", after its mark in brackets. */
  public static List<String> boxes(String svg) {
    Element root =
        Failable.call(
                () ->
                    DocumentBuilderFactory.newInstance()
                        .newDocumentBuilder()
                        .parse(new ByteArrayInputStream(svg.getBytes(UTF_8))))
            .getDocumentElement();
    List<String> boxes = new ArrayList<>();
    for (Element box : elements(root.getElementsByTagName("svg"))) {
      // A mark's tag follows its box, and starts above it.
      Element next = after(box);
      boolean isMarked = next.hasAttribute("rx") && top(next) < top(box);
      boxes.add(
          (isMarked ? "[" + after(next).getTextContent() + "] " : "")
              + elements(box.getElementsByTagName("text")).stream()
                  .map(Node::getTextContent)
                  .collect(Collectors.joining(" | ")));
    }
    return boxes;
  }

  public static List<String> boxes(Path file) {
    return boxes(Failable.call(() -> Files.readString(file)));
  }

  /** The boxes of all the drawings in a test's page. */
  public static List<String> boxesInPage(String html) {
    return Pattern.compile("(?s)<svg style.*?</g>\\s*</svg>")
        .matcher(html)
        .results()
        .flatMap(image -> boxes(image.group()).stream())
        .toList();
  }

  private static Element after(Element node) {
    for (Node next = node.getNextSibling(); next != null; next = next.getNextSibling()) {
      if (next instanceof Element element) {
        return element;
      }
    }
    return node;
  }

  private static int top(Element element) {
    return Integer.parseInt(element.getAttribute("y"));
  }

  private static List<Element> elements(NodeList nodes) {
    return IntStream.range(0, nodes.getLength()).mapToObj(at -> (Element) nodes.item(at)).toList();
  }
}

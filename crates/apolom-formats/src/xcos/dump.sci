// Apolom: the dumpers call this function, which writes MAT v4. Take them out with apolom strip.
function b = apolom_dump(b, flag)
  if flag <> 2 then
    fd = b.z($);
    if flag == 1 && fd > 0 then
      mput([scicos_time(); double(b.inptr(1)(:))], "dl", fd);
    else
      names = tokens(ascii(b.ipar));
      u = double(b.inptr(1)(:));
      if b.insz(3) == 11 then u = [real(u); imag(u)]; end
      header = 21 + length(names(2));
      if flag == 4 then
        fd = mopen(getenv("APOLOM_LOGS", ".") + "/" + names(1), "wb");
        mput([0, 1 + size(u, 1), 0, 0, header - 20], "il", fd);
        mput([ascii(names(2)), 0], "uc", fd);
        // A negative number keeps complex signals off the quick path.
        if b.insz(3) == 11 then b.z($) = -fd; else b.z($) = fd; end
      elseif flag == 1 || flag == 6 then
        if flag == 6 then mseek(header, abs(fd)); end
        mput([scicos_time(); u], "dl", abs(fd));
      elseif flag == 5 && fd <> 0 then
        samples = (mtell(abs(fd)) - header) / 8 / (1 + size(u, 1));
        mseek(8, abs(fd)); mput(samples, "il", abs(fd)); mclose(abs(fd)); b.z($) = 0;
      end
    end
  end
endfunction
%ll.apolom_dump = apolom_dump;
// Apolom: end
